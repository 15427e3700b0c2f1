#include "solvers/geometry/curve.h"

#include "solvers/geometry/quadrature.h"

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
  if (radii.x == radii.y) return std::atan2(side * target.y, side * target.x);
  const Vec2 mirrored = side * Vec2{std::abs(target.x), std::abs(target.y)};
  double angle = bisect(0, std::numbers::pi / 2, [&](double at) {
    return side * dot(on_ellipse(radii, at) - mirrored, along_ellipse(radii, at)) >= 0;
  });
  if (side * target.x < 0) angle = std::numbers::pi - angle;
  return side * target.y < 0 ? -angle : angle;
}

/// The least and the greatest value of |oval.to_unit(p)| on the curve.
std::pair<double, double> radial_range(const Curve& curve, const Oval& oval) {
  if (const auto* segment = std::get_if<Segment>(&curve.path)) {
    const Segment scaled{oval.to_unit(segment->start), oval.to_unit(segment->end)};
    return {Curve{scaled}.distance_to({}), std::max(norm(scaled.start), norm(scaled.end))};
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

std::array<Vec2, 2> Oval::foci() const {
  const double excess = radii.x * radii.x - radii.y * radii.y;
  const Vec2 offset = excess > 0 ? Vec2{std::sqrt(excess), 0} : Vec2{0, std::sqrt(-excess)};
  return {center - offset, center + offset};
}

Curve Curve::rescaled(Vec2 origin, double unit) const {
  const auto moved = [&](Vec2 at) {
    return Vec2{(at.x - origin.x) / unit, (at.y - origin.y) / unit};
  };
  if (is_straight()) return {Segment{moved(point(0)), moved(point(1))}, part, from, to};
  return {Oval{moved(oval()->center), 1 / unit * oval()->radii, oval()->clockwise}, part, from, to};
}

Vec2 Curve::point(double t) const {
  if (const auto* oval = std::get_if<Oval>(&path)) {
    return oval->center + on_ellipse(oval->radii, t * sweep_of(*oval));
  }
  const auto& [first, last] = std::get<Segment>(path);
  return {std::lerp(first.x, last.x, t), std::lerp(first.y, last.y, t)};
}

Vec2 Curve::velocity(double t) const {
  if (const auto* oval = std::get_if<Oval>(&path)) {
    return sweep_of(*oval) * along_ellipse(oval->radii, t * sweep_of(*oval));
  }
  const auto& [first, last] = std::get<Segment>(path);
  return last - first;
}

Vec2 Curve::normal(double t) const {
  const Vec2 along = velocity(t);
  const double size = norm(along);
  return {along.y / size, -along.x / size};
}

double Curve::curvature(double t) const {
  if (is_straight()) return 0;
  return oval()->radii.x * oval()->radii.y * std::pow(sweep_of(*oval()) / speed(t), 3);
}

double Curve::tightest_radius() const {
  if (is_straight()) return INFINITY;
  const auto [minor, major] = std::minmax(oval()->radii.x, oval()->radii.y);
  return minor * minor / major;
}

double Curve::length() const {
  if (is_closed()) {
    const auto [minor, major] = std::minmax(oval()->radii.x, oval()->radii.y);
    return 4 * major * std::comp_ellint_2(std::sqrt(1 - (minor / major) * (minor / major)));
  }
  double sum = 0;
  for (const Node1d& node : gauss(is_straight() ? 1 : 16)) {
    sum += node.weight * speed(std::lerp(from, to, node.at));
  }
  return sum * (to - from);
}

double Curve::nearest(Vec2 target) const {
  if (is_straight()) {
    const Vec2 along = velocity(0);
    return std::clamp(dot(target - point(0), along) / dot(along, along), from, to);
  }
  double t =
      extreme_angle(oval()->radii, target - oval()->center, Extreme::nearest) / sweep_of(*oval());
  t -= std::floor(t - from);
  if (t <= to) return t;
  return norm(start() - target) < norm(end() - target) ? from : to;
}

bool is_near(const Curve& curve, Vec2 point, double gap) {
  if (const auto* oval = std::get_if<Oval>(&curve.path)) {
    // A cheap lower bound on the distance settles nearly every point.
    const double shortest_radius = std::min(oval->radii.x, oval->radii.y);
    if (std::abs(norm(oval->to_unit(point)) - 1) * shortest_radius > gap) return false;
  }
  return curve.distance_to(point) <= gap;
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
