#pragma once

#include <memory>

#include "engine/cuda/designs/design.h"
#include "engine/cuda/runtime.h"
#include "engine/newton/newton_backend.h"
#include "engine/plan/backend.h"
#include "engine/plan/plan.h"

// These run a plan's own kernels on a few of its points, and throw DeviceFailure if the result is
// wrong. They guard against a card, driver or compiler on which the kernels have never run.
namespace biritz::cuda {

/// Compares the loss and its gradient with the CPU's. Returns the relative error of the gradient.
double check_against_cpu(const std::shared_ptr<Runtime>& runtime, const Plan& plan,
                         const Design& design, const TrainingOptions& options);

/// Compares steps replayed in a graph, where kernels overlap, with the same steps one by one.
void check_replay(const std::shared_ptr<Runtime>& runtime, const Plan& plan, const Design& design,
                  TrainingOptions options);

/// Compares products, a factorisation and a solve of small matrices with the CPU's.
void check_algebra(Algebra& algebra);

/// Compares residuals and their Jacobian with the CPU's. Leaves them at other points and weights.
void check_residuals(Runtime& runtime, newton::Residuals& residuals, newton::ResidualPlan plan,
                     std::uint64_t seed);

}  // namespace biritz::cuda
