#include "solvers/fundamental/boundary/feature_size.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace biritz::fundamental {
namespace {

/// Poles further out than this many of the foundation's decay lengths would hardly reach the edge.
constexpr double kDecayLengths = 8;
/// The cosine of the angle from a normal within which a boundary faces itself.
constexpr double kFacing = 0.7;
/// Of the size, how deep a pole may stand, and of its depth, how far all edges must then be.
constexpr double kDeepestShare = 0.9;
constexpr double kRoomOfPole = 0.95;

/// Inside an elliptic hole the line between the foci is singular.
double own_size(const Curve& curve, Vec2 at) {
  if (curve.is_straight()) return INFINITY;
  const auto [first, second] = curve.oval()->foci();
  const double to_focus = std::min(norm(at - first), norm(at - second));
  if (!curve.oval()->clockwise) return to_focus + curve.tightest_radius() / 2;
  return first == second ? to_focus : Curve{Segment{first, second}}.distance_to(at);
}

}  // namespace

LocalFeatureSize::LocalFeatureSize(const NormalizedProblem& scaled, const Outline& outline,
                                   std::span<const Feature> sites)
    : scaled_(scaled),
      outline_(outline),
      sites_(sites),
      largest_(std::min(1.0, kDecayLengths * scaled.equation.decay_length())),
      next_edges_(outline.edges.size()),
      next_stretches_(outline.edges.size()) {
  Loop curves;
  for (const Edge& edge : outline.edges) {
    curves.push_back(edge.curve);
    curves.back().part = static_cast<int>(curves.size()) - 1;
  }
  edges_ = CurveTree({curves});
  for (const Corner& corner : outline.corners) {
    for (const auto& [own, other] :
         {std::pair(corner.before, corner.after), std::pair(corner.after, corner.before)}) {
      next_edges_[own].push_back(other);
      if (corner.is_slight) continue;
      next_stretches_[outline.edges[own].stretch].push_back(outline.edges[other].stretch);
    }
  }
}

double LocalFeatureSize::corner_radius(const Corner& corner) const {
  double reach = 1.5 * std::min(largest_, size_near(sites_, corner.at));
  for (const int own : {corner.before, corner.after}) {
    const Curve& curve = outline_.edges[own].curve;
    reach = std::min({reach, norm(curve.end() - curve.start()), own_size(curve, corner.at) / 2});
  }
  edges_.search(Extent{corner.at, corner.at}.grown(reach), [&](const Curve& curve) {
    if (curve.part == corner.before || curve.part == corner.after) return;
    reach = std::min(reach, curve.distance_to(corner.at));
  });
  return reach / 2;
}

double LocalFeatureSize::size(int index, double t) const {
  const Curve& curve = outline_.edges[index].curve;
  return size_by_others(index, t, own_size(curve, curve.point(t)));
}

double LocalFeatureSize::size_by_others(int index, double t, double most) const {
  const Vec2 at = outline_.edges[index].curve.point(t);
  double least = std::min({most, largest_, size_near(sites_, at), size_by_corners(index, at)});
  edges_.search(Extent{at, at}.grown(least), [&](const Curve& other) {
    if (other.part != index) least = std::min(least, size_by_edge(index, t, other.part));
  });
  return least;
}

double LocalFeatureSize::pole_depth(int index, double t, double size) const {
  const Curve& curve = outline_.edges[index].curve;
  const Vec2 at = curve.point(t);
  // Where data are singular is known only roughly.
  const EdgeLaw& law = scaled_.law_on(curve.part);
  if (law.has_data || law.has_springs) return size / 2;
  double depth = kDeepestShare * size;
  for (const Feature& site : sites_) {
    if (site.size > 0) depth = std::min(depth, (site.size + norm(site.at - at)) / 2);
  }
  // An edge that curves round its poles draws the mirror images nearer. Far ones hardly differ.
  if (!curve.is_straight() && curve.oval()->clockwise) {
    depth = std::min(depth, kDeepestShare / (1 / size_by_others(index, t, 4 * size) +
                                             std::abs(curve.curvature(t))));
  }
  while (depth > size / 2 && !has_room(at + depth * curve.normal(t), kRoomOfPole * depth))
    depth *= kRoomOfPole;
  return std::max(depth, size / 2);
}

bool LocalFeatureSize::has_room(Vec2 at, double room) const {
  bool is_clear = true;
  edges_.search(Extent{at, at}.grown(room),
                [&](const Curve& curve) { is_clear = is_clear && curve.distance_to(at) > room; });
  return is_clear;
}

double LocalFeatureSize::size_by_corners(int index, Vec2 at) const {
  const auto is_own = [&](int edge) {
    return outline_.edges[edge].stretch == outline_.edges[index].stretch;
  };
  double least = INFINITY;
  for (const Corner& corner : outline_.corners) {
    if (corner.is_slight) continue;
    const double distance = norm(corner.at - at);
    const bool ends_stretch = is_own(corner.before) || is_own(corner.after);
    least = std::min(least, ends_stretch ? distance + 2 * corner.radius : distance);
    // In a notch the other side is near. The corner's own poles serve up to its radius.
    if (ends_stretch && corner.clearance() < 0.4 * std::numbers::pi) {
      least = std::min(least, 2 * std::max(distance, corner.radius * std::cos(corner.clearance())) *
                                  std::tan(corner.clearance()));
    }
  }
  return least;
}

double LocalFeatureSize::size_by_edge(int index, double t, int other) const {
  const Edge& own = outline_.edges[index];
  const Edge& beside = outline_.edges[other];
  const Vec2 foot = beside.curve.nearest_point(own.curve.point(t));
  const Vec2 offset = foot - own.curve.point(t);
  const double distance = norm(offset);
  const double outward = dot(offset, own.curve.normal(t));
  if (own.stretch == beside.stretch ||
      std::ranges::count(next_stretches_[own.stretch], beside.stretch) > 0) {
    const bool faces = outward > kFacing * distance && distance > 1e-12 &&
                       std::ranges::count(next_edges_[index], other) == 0;
    if (faces) return distance;
    return own.stretch == beside.stretch ? distance + own_size(beside.curve, foot) : INFINITY;
  }
  if (outward > 0) return distance;
  // Across the plate, mirror images pile up at the limit points of the two circles.
  const double radius = std::min(own.curve.tightest_radius(), beside.curve.tightest_radius());
  return std::sqrt(distance * (distance + 2 * radius));
}

}  // namespace biritz::fundamental
