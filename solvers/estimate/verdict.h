#pragma once

#include "solvers/problem/problem.h"
#include "solvers/solve.h"

namespace biritz {

/// Past this relative error an answer is wrong, whatever the tolerance.
constexpr double kLargestError = 0.05;

/// Says how far a trained network can be trusted: sets `estimated_error`, and turns the outcome to
/// `not_converged` if the error is too large.
///
/// An estimate that the optimiser has left in `result` stands, unless a corner puts the coupled
/// split in doubt: there it can converge smoothly to a wrong function. Otherwise the estimate is
/// the distance to an independent solve, or comes from random walks on the networks' residuals.
/// To that it adds a bound for the data that random points do not meet.
void judge_network(const Problem& problem, Method method, const SolveOptions& options,
                   Result& result);

/// The same verdict from what `result` already holds, with no new estimate.
void judge_by_true_error(const Problem& problem, Method method, Result& result);

}  // namespace biritz
