#pragma once

#include <memory>

#include "engine/backend.h"
#include "engine/cuda/runtime.h"
#include "engine/plan.h"

namespace biritz::cuda {

std::unique_ptr<Backend> make_backend_on(const std::shared_ptr<Runtime>& runtime, const Plan& plan,
                                         const TrainingOptions& options);

/// Runs the very kernels that `make_backend_on` would use on a few of the plan's points, and throws
/// if their loss or gradient is not the CPU's. It guards against a card, driver or compiler on which
/// the kernels have never run.
void check_against_cpu(const std::shared_ptr<Runtime>& runtime, const Plan& plan,
                       const TrainingOptions& options);

}  // namespace biritz::cuda
