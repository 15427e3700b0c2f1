#pragma once

#include <memory>

#include "engine/cuda/runtime.h"
#include "engine/newton/newton_backend.h"

namespace biritz::cuda {

/// On the layered fp64 kernels, with no start-up check.
std::unique_ptr<newton::Residuals> make_residuals(std::shared_ptr<Runtime> runtime,
                                                  const newton::ResidualPlan& plan,
                                                  std::uint64_t seed, bool eager);

/// See `newton::make_backend`.
newton::NewtonBackend make_newton_backend_on(const std::shared_ptr<Runtime>& runtime,
                                             bool eager = false);

}  // namespace biritz::cuda
