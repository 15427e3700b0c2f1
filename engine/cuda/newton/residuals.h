#pragma once

#include <cstdint>
#include <memory>

#include "engine/cuda/runtime.h"
#include "engine/newton/processor.h"

namespace biritz::cuda {

/// Any kernel of newton.cuh.
Kernel newton_kernel(Runtime& runtime, const char* name);

/// On the layered fp64 kernels. The plan must outlive the result.
std::unique_ptr<newton::Residuals> make_residuals(std::shared_ptr<Runtime> runtime,
                                                  const newton::ResidualPlan& plan,
                                                  std::uint64_t seed, bool eager);

}  // namespace biritz::cuda
