#pragma once

#include "solvers/fundamental/fitted_solution.h"
#include "solvers/fundamental/results/summary.h"

namespace biritz::fundamental {

/// A cut through a support or a load passes just to its right.
CutForces forces_on(const Cut& cut, const FittedSolution& solution);

/// Throws InputError if one of the problem's cuts misses the plate.
void check_cuts(const NormalizedProblem& scaled);

}  // namespace biritz::fundamental
