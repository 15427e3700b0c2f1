#pragma once

#include "solvers/neural/network_method.h"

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
/// With `as_in_paper` it makes no new estimate. All ranks call it, and only the first goes on.
void judge_network(const Problem& problem, NetworkMethod method, Run& run);

}  // namespace biritz
