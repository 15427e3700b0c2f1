#pragma once

#include "solvers/problem/problem.h"
#include "solvers/run/run.h"

namespace biritz::pinn {

/// Trains until the estimated error meets the tolerance, and fills in the run's result.
///
/// A sweep gives each window a turn, in the order of time, which lasts until its loss reaches a
/// goal or stalls. The first sweep opens the windows as it goes. After each, an estimate of the
/// error sets new goals, and windows that stalled get larger networks.
void train_in_sweeps(const Problem& problem, Run& run);

}  // namespace biritz::pinn
