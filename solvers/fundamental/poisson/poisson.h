#pragma once

#include "solvers/fundamental/fit/scheme.h"
#include "solvers/run/warnings.h"

// What Poisson's equation needs beyond a plate's scheme.
namespace biritz::fundamental {

/// The scheme, with the mean fixed if nothing else fixes the constant in u. Throws InputError for a
/// Poisson problem that is at an eigenvalue, or has a point source where none can act.
std::unique_ptr<Scheme> for_poisson(std::unique_ptr<Scheme> scheme, const PreparedProblem& prepared,
                                    double tolerance);

/// One if the problem is near an eigenvalue. Only a solution of `least_squares` can tell.
std::vector<Warning> resonance_warnings(const Solution& solution);

}  // namespace biritz::fundamental
