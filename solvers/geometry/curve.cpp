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

/// In halves, until their chords can stand for them.
bool meets_arc(const Curve& arc, const Curve& other, double gap) {
  const Curve chord{Segment{arc.start(), arc.end()}};
  const double middle = (arc.from + arc.to) / 2;
  const double bulge = norm(arc.point(middle) - chord.point(0.5));
  if (!meet(other, chord, gap + bulge)) return false;
  return bulge <= gap || meets_arc(arc.piece(arc.from, middle), other, gap) ||
         meets_arc(arc.piece(middle, arc.to), other, gap);
}

/// The offset from an arc's start to its point at t.
Vec2 along_arc(Vec2 chord, double turn, double t) {
  return std::sin(t * turn / 2) / std::sin(turn / 2) * rotated(chord, (t - 1) * turn / 2);
}

}  // namespace

Curve side_between(Vec2 start, Vec2 end, double turn, int part) {
  if (std::abs(turn) < 1e-10) return {Segment{start, end}, part};
  const Vec2 half = 0.5 * (end - start);
  const double radius = norm(half) / std::abs(std::sin(turn / 2));
  const Vec2 centre = start + half + 1 / std::tan(turn / 2) * Vec2{-half.y, half.x};
  return {Arc{start, end, turn, {centre, {radius, radius}, turn < 0}}, part};
}

std::array<Vec2, 2> Oval::foci() const {
  const double excess = radii.x * radii.x - radii.y * radii.y;
  const Vec2 offset = excess > 0 ? Vec2{std::sqrt(excess), 0} : Vec2{0, std::sqrt(-excess)};
  return {center - offset, center + offset};
}

Curve Curve::rescaled(Vec2 origin, double unit) const {
  const auto moved = [&](Vec2 at) {
    return Vec2{(at.x - origin.x) / unit, (at.y - origin.y) / unit};
  };
  if (!is_on_closed_path()) {
    return side_between(moved(point(0)), moved(point(1)), turn(), part).piece(from, to);
  }
  return {Oval{moved(oval()->center), 1 / unit * oval()->radii, oval()->clockwise}, part, from, to};
}

Curve Curve::reversed() const {
  if (!is_on_closed_path()) return side_between(point(1), point(0), -turn(), part);
  return {Oval{oval()->center, oval()->radii, !oval()->clockwise}, part};
}

Vec2 Curve::point(double t) const {
  if (const auto* arc = std::get_if<Arc>(&path)) {
    // From the nearer end, as poles crowd toward both.
    return t < 0.5 ? arc->start + along_arc(arc->end - arc->start, arc->turn, t)
                   : arc->end + along_arc(arc->start - arc->end, -arc->turn, 1 - t);
  }
  if (const auto* oval = std::get_if<Oval>(&path)) {
    return oval->center + on_ellipse(oval->radii, t * sweep_of(*oval));
  }
  const auto& [first, last] = std::get<Segment>(path);
  return {std::lerp(first.x, last.x, t), std::lerp(first.y, last.y, t)};
}

Vec2 Curve::velocity(double t) const {
  if (const auto* arc = std::get_if<Arc>(&path)) {
    const double half = arc->turn / 2;
    return half / std::sin(half) * rotated(arc->end - arc->start, (2 * t - 1) * half);
  }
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
  if (!is_on_closed_path()) return turn() / speed(t);
  return oval()->radii.x * oval()->radii.y * std::pow(sweep_of(*oval()) / speed(t), 3);
}

double Curve::turn() const {
  if (const auto* arc = std::get_if<Arc>(&path)) return arc->turn;
  return is_straight() ? 0 : sweep_of(*oval());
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
  for (const Node1d& node : gauss(is_on_closed_path() ? 16 : 1)) {
    sum += node.weight * speed(std::lerp(from, to, node.at));
  }
  return sum * (to - from);
}

double Curve::nearest(Vec2 target) const {
  if (is_straight()) {
    const Vec2 along = velocity(0);
    return std::clamp(dot(target - point(0), along) / dot(along, along), from, to);
  }
  if (!is_on_closed_path()) {
    // The angle about the centre, found without it: that of a flat arc is too far off.
    const double middle = (from + to) / 2;
    const Vec2 along = velocity(middle);
    const Vec2 offset = turn() / dot(along, along) * (target - point(middle));
    const double angle = std::atan2(dot(along, offset), 1 - cross(along, offset));
    return std::clamp(middle + angle / turn(), from, to);
  }
  double t =
      extreme_angle(oval()->radii, target - oval()->center, Extreme::nearest) / sweep_of(*oval());
  t -= std::floor(t - from);
  if (t <= to) return t;
  return norm(start() - target) < norm(end() - target) ? from : to;
}

double turn_between(const Curve& before, const Curve& after) {
  return angle_between(before.normal(before.to), after.normal(after.from));
}

std::vector<Curve> monotone_pieces(const Curve& curve, double per_quarter) {
  constexpr double kSliver = 1e-9;
  const double quarters = curve.turn() / (std::numbers::pi / 2);
  const double heading = angle_between({1, 0}, curve.velocity(0)) / (std::numbers::pi / 2);
  std::vector<double> ends;
  for (int axis = -6; quarters != 0 && axis <= 6; ++axis) {
    const double t = (axis - heading) / quarters;
    if (t > kSliver && t < 1 - kSliver) ends.push_back(t);
  }
  std::ranges::sort(ends);
  ends.push_back(1);
  std::vector<Curve> pieces;
  double from = 0;
  for (const double to : ends) {
    const double wanted = per_quarter * std::abs(quarters) * (to - from);
    const int count = std::max(1, static_cast<int>(std::ceil(wanted - kSliver)));
    const auto mark = [&](int i) { return std::lerp(from, to, 1.0 * i / count); };
    for (int i = 0; i < count; ++i) pieces.push_back(curve.piece(mark(i), mark(i + 1)));
    from = to;
  }
  return pieces;
}

double area_of(const std::vector<Curve>& curves) {
  double twice = 0;
  for (const Curve& curve : curves) {
    for (const Node1d& node : gauss(curve.is_straight() ? 1 : 16)) {
      const double t = std::lerp(curve.from, curve.to, node.at);
      // A fan from a point of the chain loses no digits far from the origin.
      twice += node.weight * (curve.to - curve.from) *
               cross(curve.point(t) - curves[0].start(), curve.velocity(t));
    }
  }
  return twice / 2;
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
  if (std::holds_alternative<Arc>(first.path)) return meets_arc(first, second, gap);
  if (std::holds_alternative<Arc>(second.path)) return meets_arc(second, first, gap);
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

bool meet_again(const Curve& before, const Curve& after, double gap) {
  const double kink = std::abs(turn_between(before, after));
  if (kink > std::numbers::pi - 1e-9) return true;
  // Two circles cross no more than twice.
  if (before.start() == after.end()) return false;
  if (is_near(after, before.start(), gap) || is_near(before, after.end(), gap)) return true;
  if (kink < 1e-6 || (before.is_straight() && after.is_straight())) return false;
  // At an offset d from the joint, each has curvature·|d|² + 2·normal·d = 0.
  const bool is_tighter = before.tightest_radius() < after.tightest_radius();
  const Vec2 across = after.curvature(0) * before.normal(1) - before.curvature(1) * after.normal(0);
  const Vec2 along = 1 / norm(across) * Vec2{-across.y, across.x};
  const double reach = is_tighter ? -2 * dot(before.normal(1), along) / before.curvature(1)
                                  : -2 * dot(after.normal(0), along) / after.curvature(0);
  const Vec2 crossing = after.start() + reach * along;
  return std::abs(reach) > 2 * gap && is_near(before, crossing, gap) &&
         is_near(after, crossing, gap);
}

bool ray_crosses(const Curve& curve, Vec2 point) {
  if (const auto* oval = std::get_if<Oval>(&curve.path)) {
    const Vec2 scaled = oval->to_unit(point);
    return dot(scaled, scaled) < 1;
  }
  const auto* arc = std::get_if<Arc>(&curve.path);
  const auto [start, end] =
      arc != nullptr ? Segment{arc->start, arc->end} : std::get<Segment>(curve.path);
  // A point at the height of a vertex counts as above it, so that its ray crosses there once.
  const double side = cross(end - start, point - start);
  const bool is_left = side > 0 || (side == 0 && start.y == end.y && start.x < end.x);
  const bool crosses_chord =
      (start.y > point.y) != (end.y > point.y) && is_left == (end.y > start.y);
  if (arc == nullptr || is_left == (arc->turn > 0)) return crosses_chord;
  // Between an arc and its chord, the two ends lie further apart in angle than they do on the arc.
  const double angle = std::abs(angle_between(point - start, end - point));
  return crosses_chord != (angle < std::abs(arc->turn) / 2);
}

}  // namespace biritz
