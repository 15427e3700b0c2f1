#pragma once

#include <vector>

#include "engine/loss.h"
#include "engine/network.h"
#include "solvers/neural/residual/attempts.h"
#include "solvers/neural/scaled_problem.h"

namespace biritz {

/// The squared residuals of a chain's equations and conditions, with one network for each link.
/// Each is weighted by the error in its network that it would cause if it were smooth, and the
/// conditions also by the attempt's `boundary_weight`.
Loss strong_residuals(const std::vector<Network>& chain, const ScaledProblem& problem,
                      const Attempt& attempt);

}  // namespace biritz
