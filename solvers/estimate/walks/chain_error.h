#pragma once

#include "engine/network.h"
#include "engine/ranks/ranks.h"
#include "solvers/estimate/error_estimate.h"
#include "solvers/neural/scaling.h"
#include "solvers/problem/problem.h"

namespace biritz {

/// The relative L2 error of u, for a chain of networks with one link for each order of the
/// equation. It never reads `exact`, and gives the same bits on any number of threads or ranks.
///
/// Random walks solve the equation of the error, whose data are the networks' residuals, so their
/// noise falls with the error itself. It walks until the error stands clear of the noise, or the
/// work allowed is spent; `effort` multiplies that. `total()` errs on the high side, and is
/// infinite if the networks are not finite. It leaves out what `find_unmet_data` bounds.
ErrorEstimate estimate_chain_error(const Problem& problem, const Scaling& scaling,
                                   const Weights& chain, int threads, double effort = 1,
                                   const Ranks& ranks = {});

}  // namespace biritz
