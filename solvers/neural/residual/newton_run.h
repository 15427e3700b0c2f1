#pragma once

#include "solvers/problem/problem.h"
#include "solvers/solve.h"

namespace biritz {

// `method` is cdnn or fcdnn.

/// The file's, or the default for its dimension.
double newton_tolerance(const Problem& problem);

/// Throws InputError if Gauss-Newton cannot solve the problem, or memory would not suffice.
void check_newton(const Problem& problem, Method method, Device device);

/// Trains the chain's strong residuals until their estimated error meets the tolerance, or the time
/// or the steps run out. Whether the chain's solution is the one meant is for the caller to judge.
Result train_newton(const Problem& problem, Method method, const SolveOptions& options);

}  // namespace biritz
