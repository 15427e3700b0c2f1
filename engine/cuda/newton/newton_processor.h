#pragma once

#include <memory>

#include "engine/cuda/runtime.h"
#include "engine/newton/processor.h"

namespace biritz::cuda {

/// See `make_newton_processor`.
std::unique_ptr<newton::Processor> make_newton_processor_on(const std::shared_ptr<Runtime>& runtime,
                                                            bool eager = false);

}  // namespace biritz::cuda
