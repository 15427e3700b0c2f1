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

/// Less than a whole circle. It is known by its ends, which its neighbours therefore meet exactly.
struct Arc {
  Vec2 start;
  Vec2 end;
  double turn = 0;
  Oval circle;
};

/// The piece of a path between two values of its parameter t. As t rises, the domain lies on its
/// left. Those of a domain's outline are whole, from 0 to 1.
struct Curve {
  std::variant<Segment, Oval, Arc> path;
  int part = 0;  ///< An index into `Domain::parts`.
  double from = 0;
  double to = 1;

  /// The circle or the ellipse on which it lies. Null for a segment.
  [[nodiscard]] const Oval* oval() const {
    const auto* arc = std::get_if<Arc>(&path);
    return arc != nullptr ? &arc->circle : std::get_if<Oval>(&path);
  }
  [[nodiscard]] bool is_straight() const { return oval() == nullptr; }
  [[nodiscard]] bool is_on_closed_path() const { return std::holds_alternative<Oval>(path); }
  [[nodiscard]] bool is_closed() const { return is_on_closed_path() && to - from >= 1; }
  [[nodiscard]] Curve piece(double first, double last) const { return {path, part, first, last}; }
  /// In the coordinates (x − origin)/unit.
  [[nodiscard]] Curve rescaled(Vec2 origin, double unit) const;
  /// The whole path, run the other way.
  [[nodiscard]] Curve reversed() const;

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
  /// The angle through which the whole path turns to the left.
  [[nodiscard]] double turn() const;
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

/// A segment if the turn is 0, or else an arc.
Curve side_between(Vec2 start, Vec2 end, double turn, int part = 0);
/// The angle by which a chain turns to the left where one curve follows another.
double turn_between(const Curve& before, const Curve& after);
/// The whole path, in pieces along which x and y each only rise or only fall. There are about
/// `per_quarter` to a quarter turn.
std::vector<Curve> monotone_pieces(const Curve& curve, double per_quarter = 1);
/// What closed chains enclose on their left.
double area_of(const std::vector<Curve>& curves);

/// Whether the point is within `gap` of the curve.
bool is_near(const Curve& curve, Vec2 point, double gap);
/// Whether the whole curves cross, or come within about `gap` of each other.
bool meet(const Curve& first, const Curve& second, double gap);
/// The same for a curve and the one that follows it, apart from the ends that they share.
bool meet_again(const Curve& before, const Curve& after, double gap);
/// Whether the ray from `point` towards +x crosses the whole curve an odd number of times.
bool ray_crosses(const Curve& curve, Vec2 point);

/// A closed chain: each curve starts where the one before it ends. It is one oval, or else
/// segments and arcs.
using Loop = std::vector<Curve>;

}  // namespace biritz
