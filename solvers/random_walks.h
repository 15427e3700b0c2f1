#pragma once

#include <optional>

#include "solvers/error_estimate.h"
#include "solvers/problem/problem.h"
#include "solvers/solution.h"

namespace biritz {

/// Compares a solution with the true one at some points, which walks on spheres give without bias
/// in any dimension. It walks until the noise is below `resolution`, or small beside the
/// difference, or for about ten seconds.
///
/// It needs a domain of boxes and balls, and gives nothing unless every condition is Dirichlet or
/// Navier.
std::optional<ErrorEstimate> compare_with_random_walks(const Problem& problem,
                                                       const Solution& solution, double resolution);

}  // namespace biritz
