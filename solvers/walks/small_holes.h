#pragma once

#include "solvers/walks/residuals.h"
#include "solvers/walks/walker.h"

namespace biritz::walks {

/// Roughly the rms error, in the networks' units, from the misfits on holes that few walks meet.
/// From 3-D on, training may never draw a point on such a hole either.
double error_from_small_holes(const Domain& domain, const Walker& walker,
                              const ChainResiduals& residuals);

}  // namespace biritz::walks
