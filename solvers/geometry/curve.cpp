#include "solvers/geometry/curve.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace biritz {
namespace {

/// The angle that the oval sweeps as t runs from 0 to 1.
double sweep_of(const Oval& oval) { return (oval.clockwise ? -2 : 2) * std::numbers::pi; }

Vec2 on_ellipse(Vec2 radii, double angle) {
  return {radii.x * std::cos(angle), radii.y * std::sin(angle)};
}

Vec2 along_ellipse(Vec2 radii, double angle) {
  return {-radii.x * std::sin(angle), radii.y * std::cos(angle)};
}

enum class Extreme : unsigned char { nearest, farthest };

/// Where an ellipse about the origin is nearest to `target`, or farthest from it. The one lies in
/// the target's quadrant and the other in the opposite one, where the distance turns just once.
double extreme_angle(Vec2 radii, Vec2 target, Extreme extreme) {
  const double side = extreme == Extreme::nearest ? 1 : -1;
  const Vec2 mirrored = side * Vec2{std::abs(target.x), std::abs(target.y)};
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int bit = 0; bit < 54; ++bit) {
    const double middle = (low + high) / 2;
    const double slope = dot(on_ellipse(radii, middle) - mirrored, along_ellipse(radii, middle));
    (side * slope < 0 ? low : high) = middle;
  }
  if (side * target.x < 0) low = std::numbers::pi - low;
  return side * target.y < 0 ? -low : low;
}

double distance_to(const Curve& curve, Vec2 point) {
  return norm(curve.point(curve.nearest(point)) - point);
}

/// The least and the greatest value of |oval.to_unit(p)| on the curve.
std::pair<double, double> radial_range(const Curve& curve, const Oval& oval) {
  if (const auto* segment = std::get_if<Segment>(&curve.path)) {
    const Segment scaled{oval.to_unit(segment->start), oval.to_unit(segment->end)};
    return {distance_to({scaled}, {}), std::max(norm(scaled.start), norm(scaled.end))};
  }
  const auto& other = std::get<Oval>(curve.path);
  const Vec2 radii{other.radii.x / oval.radii.x, other.radii.y / oval.radii.y};
  const Vec2 target = Vec2{} - oval.to_unit(other.center);
  const auto reach = [&](Extreme extreme) {
    return norm(on_ellipse(radii, extreme_angle(radii, target, extreme)) - target);
  };
  return {reach(Extreme::nearest), reach(Extreme::farthest)};
}

bool meets_oval(const Curve& curve, const Oval& oval, double gap) {
  const double margin = gap / std::min(oval.radii.x, oval.radii.y);
  const auto [least, greatest] = radial_range(curve, oval);
  return least <= 1 + margin && greatest >= 1 - margin;
}

/// Which side of the line through `line` each end of `other` lies on: 1, −1, or 0 within `gap` of
/// it. Without the gap, rounding would make pieces of one slanted line seem to cross.
std::pair<int, int> sides_of(const Segment& line, const Segment& other, double gap) {
  const Vec2 along = line.end - line.start;
  const double margin = gap * norm(along);
  const auto side = [&](Vec2 end) {
    const double offset = cross(along, end - line.start);
    return static_cast<int>(offset > margin) - static_cast<int>(offset < -margin);
  };
  return {side(other.start), side(other.end)};
}

}  // namespace

Vec2 Curve::point(double t) const {
  if (const auto* oval = std::get_if<Oval>(&path)) {
    return oval->center + on_ellipse(oval->radii, t * sweep_of(*oval));
  }
  const auto& [start, end] = std::get<Segment>(path);
  return {std::lerp(start.x, end.x, t), std::lerp(start.y, end.y, t)};
}

Vec2 Curve::velocity(double t) const {
  if (const auto* oval = std::get_if<Oval>(&path)) {
    return sweep_of(*oval) * along_ellipse(oval->radii, t * sweep_of(*oval));
  }
  const auto& [start, end] = std::get<Segment>(path);
  return end - start;
}

Vec2 Curve::normal(double t) const {
  const Vec2 along = velocity(t);
  const double speed = norm(along);
  return {along.y / speed, -along.x / speed};
}

double Curve::curvature(double t) const {
  const auto* oval = std::get_if<Oval>(&path);
  if (oval == nullptr) return 0;
  return oval->radii.x * oval->radii.y * std::pow(sweep_of(*oval) / norm(velocity(t)), 3);
}

double Curve::length() const {
  const auto* oval = std::get_if<Oval>(&path);
  if (oval == nullptr) return norm(velocity(0));
  const auto [minor, major] = std::minmax(oval->radii.x, oval->radii.y);
  return 4 * major * std::comp_ellint_2(std::sqrt(1 - (minor / major) * (minor / major)));
}

double Curve::nearest(Vec2 target) const {
  if (const auto* oval = std::get_if<Oval>(&path)) {
    const double angle = extreme_angle(oval->radii, target - oval->center, Extreme::nearest);
    const double t = angle / sweep_of(*oval);
    return t - std::floor(t);
  }
  const auto& [start, end] = std::get<Segment>(path);
  return std::clamp(dot(target - start, end - start) / dot(end - start, end - start), 0.0, 1.0);
}

bool is_near(const Curve& curve, Vec2 point, double gap) {
  if (const auto* oval = std::get_if<Oval>(&curve.path)) {
    // A cheap lower bound on the distance settles nearly every point.
    const double shortest_radius = std::min(oval->radii.x, oval->radii.y);
    if (std::abs(norm(oval->to_unit(point)) - 1) * shortest_radius > gap) return false;
  }
  return distance_to(curve, point) <= gap;
}

bool meet(const Curve& first, const Curve& second, double gap) {
  if (const auto* oval = std::get_if<Oval>(&first.path)) return meets_oval(second, *oval, gap);
  if (const auto* oval = std::get_if<Oval>(&second.path)) return meets_oval(first, *oval, gap);
  const auto& a = std::get<Segment>(first.path);
  const auto& b = std::get<Segment>(second.path);
  const auto [b_start, b_end] = sides_of(a, b, gap);
  if (b_start * b_end > 0) return false;
  const auto [a_start, a_end] = sides_of(b, a, gap);
  if (a_start * a_end < 0 && b_start * b_end < 0) return true;
  return is_near(first, b.start, gap) || is_near(first, b.end, gap) ||
         is_near(second, a.start, gap) || is_near(second, a.end, gap);
}

}  // namespace biritz
