#pragma once

#include <vector>

#include "solvers/geometry/domain.h"

namespace biritz {

/// A fixed rule for means over a domain.
struct Cubature {
  std::vector<double> points;   ///< Row-major.
  std::vector<double> weights;  ///< They sum to 1.
};

/// About `count` points. On a box, a ball or an ellipse with no holes, up to 3-D, they are Gauss's,
/// and a smooth function's mean is right to many digits. Elsewhere they are spread evenly.
Cubature cubature(const Domain& domain, int count);

}  // namespace biritz
