#pragma once

#include <variant>
#include <vector>

#include "solvers/geometry/vec2.h"

namespace biritz {

struct Segment {
  Vec2 start;
  Vec2 end;
};

/// One whole turn of a circle or an ellipse, from its rightmost point.
struct Oval {
  Vec2 center;
  Vec2 radii;
  bool clockwise = false;

  /// The point in the frame in which the oval is the unit circle.
  [[nodiscard]] Vec2 to_unit(Vec2 point) const {
    return {(point.x - center.x) / radii.x, (point.y - center.y) / radii.y};
  }
};

/// A smooth piece of a 2-D boundary. As t runs from 0 to 1, the domain lies on its left.
struct Curve {
  std::variant<Segment, Oval> path;
  int part = 0;  ///< An index into `Domain::parts`.

  [[nodiscard]] Vec2 point(double t) const;
  /// The derivative of `point` in t.
  [[nodiscard]] Vec2 velocity(double t) const;
  /// Of unit length, out of the domain.
  [[nodiscard]] Vec2 normal(double t) const;
  /// Positive where the domain is convex, so negative round a hole.
  [[nodiscard]] double curvature(double t) const;
  [[nodiscard]] double length() const;
  /// The t of the curve's point that is closest to `target`.
  [[nodiscard]] double nearest(Vec2 target) const;
};

/// Whether the point is within `gap` of the curve.
bool is_near(const Curve& curve, Vec2 point, double gap);
/// Whether the curves cross, or come within about `gap` of each other.
bool meet(const Curve& first, const Curve& second, double gap);

/// A closed chain: each curve starts where the one before it ends. It is one oval, or segments.
using Loop = std::vector<Curve>;

}  // namespace biritz
