#pragma once

#include "solvers/problem/problem.h"
#include "solvers/solve.h"

namespace biritz {

/// Says how far a trained network can be trusted: sets `estimated_error`, and turns the outcome to
/// `not_converged` if the error is too large.
///
/// A falling loss proves nothing here. At a re-entrant corner the coupled split converges smoothly
/// to a wrong function, so the estimate is the distance to an independent solve: by least squares,
/// or above three dimensions by random walks.
void judge_network(const Problem& problem, Method method, const SolveOptions& options,
                   Result& result);

}  // namespace biritz
