#pragma once

#include <array>
#include <variant>
#include <vector>

#include "solvers/geometry/vec2.h"

namespace biritz {

struct Segment {
  Vec2 start;
  Vec2 end;
};

/// A circle or an ellipse. Its parameter counts turns from its rightmost point.
struct Oval {
  Vec2 center;
  Vec2 radii;
  bool clockwise = false;

  /// The point in the frame in which the oval is the unit circle.
  [[nodiscard]] Vec2 to_unit(Vec2 point) const {
    return {(point.x - center.x) / radii.x, (point.y - center.y) / radii.y};
  }
  /// They coincide for a circle.
  [[nodiscard]] std::array<Vec2, 2> foci() const;
};

/// The piece of a path between two values of its parameter t. As t rises, the domain lies on its
/// left. Those of a domain's outline are whole, from 0 to 1.
struct Curve {
  std::variant<Segment, Oval> path;
  int part = 0;  ///< An index into `Domain::parts`.
  double from = 0;
  double to = 1;

  /// Null for a segment.
  [[nodiscard]] const Oval* oval() const { return std::get_if<Oval>(&path); }
  [[nodiscard]] bool is_straight() const { return oval() == nullptr; }
  [[nodiscard]] bool is_closed() const { return !is_straight() && to - from >= 1; }
  [[nodiscard]] Curve piece(double first, double last) const { return {path, part, first, last}; }
  /// In the coordinates (x − origin)/unit.
  [[nodiscard]] Curve rescaled(Vec2 origin, double unit) const;

  [[nodiscard]] Vec2 start() const { return point(from); }
  [[nodiscard]] Vec2 end() const { return point(to); }
  [[nodiscard]] Vec2 point(double t) const;
  /// The derivative of `point` in t.
  [[nodiscard]] Vec2 velocity(double t) const;
  [[nodiscard]] double speed(double t) const { return norm(velocity(t)); }
  /// Of unit length, out of the domain.
  [[nodiscard]] Vec2 normal(double t) const;
  /// Positive where the domain is convex, so negative round a hole.
  [[nodiscard]] double curvature(double t) const;
  /// The least radius of curvature of the whole path.
  [[nodiscard]] double tightest_radius() const;
  [[nodiscard]] double length() const;
  /// The t of the curve's point that is closest to `target`.
  [[nodiscard]] double nearest(Vec2 target) const;
  [[nodiscard]] Vec2 nearest_point(Vec2 target) const { return point(nearest(target)); }
  [[nodiscard]] double distance_to(Vec2 target) const {
    return norm(nearest_point(target) - target);
  }
};

/// Whether the point is within `gap` of the curve.
bool is_near(const Curve& curve, Vec2 point, double gap);
/// Whether the whole curves cross, or come within about `gap` of each other.
bool meet(const Curve& first, const Curve& second, double gap);

/// A closed chain: each curve starts where the one before it ends. It is one oval, or segments.
using Loop = std::vector<Curve>;

}  // namespace biritz
