#pragma once

#include "solvers/estimate/walks/residuals.h"
#include "solvers/estimate/walks/walker.h"

namespace biritz::walks {

/// Roughly the rms error, in the networks' units, from the misfits on holes and short edges that
/// few walks meet. Training may never draw a point on them either.
double error_from_small_parts(const Problem& problem, const Walker& walker,
                              const ChainResiduals& residuals);

}  // namespace biritz::walks
