#pragma once

#include <vector>

#include "solvers/geometry/curve.h"

namespace biritz {

/// Negative to the left of a segment's line, and inside an oval. Near a line or a circle it is the
/// distance.
double side_of(const Curve& curve, Vec2 point);

/// The ascending parameters at which the arc crosses an oval, or a segment's whole line.
std::vector<double> crossings(const Curve& arc, const Curve& other);

/// A point of `first` at which it comes closest to `second`, at least among its neighbours.
Vec2 closest_to(const Curve& first, const Curve& second);

/// The points that the two arcs share, and where they overlap, the ends of `first`.
std::vector<Vec2> common_points(const Curve& first, const Curve& second);

}  // namespace biritz
