#pragma once

#include <vector>

#include "solvers/problem/problem.h"
#include "solvers/walks/residuals.h"
#include "solvers/walks/walker.h"

namespace biritz::walks {

/// The largest residuals that the walks of one link have met.
struct LargestResiduals {
  double inside = 0;
  double on_boundary = 0;
};

/// Roughly the rms error, in the networks' units, from a peak in the source or the boundary data
/// that is so narrow that the walks have missed it. It is 0 if none is found.
double error_from_narrow_features(const Problem& problem, const Walker& walker,
                                  const ChainResiduals& residuals,
                                  const std::vector<LargestResiduals>& seen);

}  // namespace biritz::walks
