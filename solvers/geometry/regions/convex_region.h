#pragma once

#include <vector>

#include "solvers/geometry/curve.h"

namespace biritz {

/// The points for which `side_of` each of the borders is negative.
struct ConvexRegion {
  std::vector<Curve> borders;
  std::vector<Curve> rim;
  bool is_too_thin = false;  ///< It is not empty, but rounding would shape it.
};

ConvexRegion centred_box(Vec2 half_sides);

/// Its rim is empty if nothing is left, and its borders are as before if nothing is cut off.
ConvexRegion cut(ConvexRegion region, const Curve& border);

/// The rim with each straight arc as a segment of its own, whose ends are exactly those of its
/// neighbours. The least gap would add a false force that is huge beside a small patch's own.
std::vector<Curve> closed(std::vector<Curve> rim);

}  // namespace biritz
