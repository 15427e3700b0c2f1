#pragma once

#include <cstdint>
#include <vector>

#include "engine/loss.h"
#include "engine/network.h"
#include "solvers/networks/scaled_problem.h"

namespace biritz {

/// The squared residuals of a chain's equations and conditions, with one network for each link.
/// Each is weighted by the error in its network that it would cause if it were smooth.
Loss strong_residuals(const std::vector<Network>& chain, const ScaledProblem& problem,
                      std::int64_t interior_points, std::int64_t boundary_points);

}  // namespace biritz
