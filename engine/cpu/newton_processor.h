#pragma once

#include <memory>

#include "engine/newton/processor.h"

namespace biritz::cpu {

/// `threads` = 0 means all cores.
std::unique_ptr<newton::Processor> make_newton_processor(int threads);

}  // namespace biritz::cpu
