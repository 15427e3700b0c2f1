#pragma once

#include "solvers/problem/problem.h"
#include "solvers/solve.h"

namespace biritz {

/// Trains one of the paper's methods, with periodic tests and checkpoints. A run that reaches its
/// last step comes back as `converged`: judging its answer is the caller's job.
Result train_ritz(const Problem& problem, Method method, const SolveOptions& options);

}  // namespace biritz
