#pragma once

#include "solvers/fundamental/setup/prepared_problem.h"

namespace biritz::fundamental {

/// A distance below this counts as none.
inline constexpr double kAtEigenvalue = 1e-6;

/// For a Poisson problem with negative Robin coefficients: about the share by which they would have
/// to change for the unloaded problem to have a solution other than 0.
double distance_to_eigenvalue(const PreparedProblem& prepared);

}  // namespace biritz::fundamental
