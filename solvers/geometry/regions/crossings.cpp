#include "solvers/geometry/regions/crossings.h"

#include <algorithm>
#include <cmath>

#include "solvers/geometry/quadrature.h"

namespace biritz {
namespace {

/// Parameters between which the arc crosses `other` at most once, but for a graze of two ovals.
std::vector<double> brackets(const Curve& arc, const Curve& other) {
  const Oval* other_oval = other.oval();
  if (!arc.is_straight()) {
    constexpr int kSteps = 2048;
    std::vector<double> marks(kSteps + 1);
    for (int i = 0; i <= kSteps; ++i) marks[i] = std::lerp(arc.from, arc.to, 1.0 * i / kSteps);
    return marks;
  }
  if (other_oval == nullptr) return {arc.from, arc.to};
  const Segment squeezed{other_oval->to_unit(arc.point(0)), other_oval->to_unit(arc.point(1))};
  return {arc.from, std::clamp(Curve{squeezed}.nearest({}), arc.from, arc.to), arc.to};
}

}  // namespace

double side_of(const Curve& curve, Vec2 point) {
  if (const Oval* oval = curve.oval()) {
    return (norm(oval->to_unit(point)) - 1) * std::min(oval->radii.x, oval->radii.y);
  }
  return dot(point - curve.point(0), curve.normal(0));
}

std::vector<double> crossings(const Curve& arc, const Curve& other) {
  // The margin keeps a curve that runs along the other from crossing it at every rounding error.
  const auto is_outside = [&](double t) { return side_of(other, arc.point(t)) > 1e-14; };
  const std::vector<double> marks = brackets(arc, other);
  std::vector<double> found;
  bool was_outside = is_outside(marks[0]);
  for (std::size_t i = 1; i < marks.size(); ++i) {
    if (is_outside(marks[i]) == was_outside) continue;
    was_outside = !was_outside;
    found.push_back(
        bisect(marks[i - 1], marks[i], [&](double t) { return is_outside(t) == was_outside; }));
  }
  return found;
}

Vec2 closest_to(const Curve& first, const Curve& second) {
  constexpr int kRounds = 32;
  Vec2 at = first.nearest_point(second.is_straight() ? second.start() : second.oval()->center);
  for (int round = 0; round < kRounds; ++round) at = first.nearest_point(second.nearest_point(at));
  return at;
}

std::vector<Vec2> common_points(const Curve& first, const Curve& second) {
  std::vector<Vec2> points;
  if (!first.is_closed()) points = {first.start(), first.end()};
  // Crossings are found more surely along a segment, or else along the shorter arc.
  const bool along_first =
      first.is_straight() || (!second.is_straight() && first.length() < second.length());
  const Curve& walked = along_first ? first : second;
  for (const double t : crossings(walked, along_first ? second : first)) {
    points.push_back(walked.point(t));
  }
  std::erase_if(points, [&](Vec2 point) {
    return first.distance_to(point) > 1e-10 || second.distance_to(point) > 1e-10;
  });
  return points;
}

}  // namespace biritz
