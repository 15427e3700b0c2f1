#pragma once

#include <vector>

#include "solvers/geometry/curve.h"

namespace biritz::fundamental {

/// The piece of a curve between two values of its parameter.
struct Arc {
  Curve curve;
  double from = 0;
  double to = 1;

  [[nodiscard]] const Oval* oval() const { return std::get_if<Oval>(&curve.path); }
  [[nodiscard]] Vec2 start() const { return curve.point(from); }
  [[nodiscard]] Vec2 end() const { return curve.point(to); }
  [[nodiscard]] double length() const;
  [[nodiscard]] Vec2 nearest_point(Vec2 target) const;
  [[nodiscard]] double distance_to(Vec2 target) const {
    return norm(nearest_point(target) - target);
  }
};

/// Negative to the left of a segment's line, and inside an oval. Near a line or a circle it is the
/// distance.
double side_of(const Curve& curve, Vec2 point);

/// The ascending parameters at which the arc crosses an oval, or a segment's whole line.
std::vector<double> crossings(const Arc& arc, const Curve& other);

/// The points that the two arcs share, and where they overlap, the ends of `first`.
std::vector<Vec2> common_points(const Arc& first, const Arc& second);

}  // namespace biritz::fundamental
