#include "solvers/fundamental/boundary/outline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/error.h"
#include "engine/machine/parallel.h"
#include "solvers/fundamental/boundary/subdivision.h"
#include "solvers/geometry/curve_tree.h"
#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {
namespace {

using std::numbers::pi;

/// Breaks that are closer than this are one.
constexpr double kSameBreak = 1e-10;
/// Poles further out than this many of the foundation's decay lengths would hardly reach the edge.
constexpr double kDecayLengths = 8;

/// Sorts the forces into the outline's, and returns those that bend an edge.
std::vector<PointForce> place_forces(const NormalizedProblem& scaled, Features& features,
                                     Outline& outline) {
  const Domain& domain = scaled.problem.domain;
  const double tolerance = domain.boundary_tolerance() / scaled.frame.length;
  std::vector<PointForce> on_edges;
  for (PointForce force : scaled.point_forces) {
    const Vec2 at = in_plane(force.at);
    bool is_held = scaled.layout.has_rigid_wall_at(at, tolerance);
    bool is_inside = true;
    for (int part = 0; part < std::ssize(domain.parts()); ++part) {
      const Curve& curve = scaled.curves[part];
      double t = curve.nearest(at);
      if (norm(curve.point(t) - at) > tolerance) continue;
      for (const double end : {0.0, 1.0}) t = norm(curve.point(end) - at) < 2 * tolerance ? end : t;
      is_inside = false;
      force.at = position_of(curve.point(t));
      is_held = is_held || scaled.law_on(scaled.part_at(part, t)).support.fixes_value;
      if (!is_held) features.breaks[part].push_back(t);
    }
    if (is_held) {
      outline.held_forces.push_back(force);
    } else {
      (is_inside ? outline.inner_forces : on_edges).push_back(force);
    }
    if (is_inside && !is_held) features.sites.push_back({at, 0});
  }
  return on_edges;
}

/// The ascending parameters of the ends of a curve's edges.
std::vector<double> edge_ends(const Curve& curve, std::vector<double> breaks) {
  const bool is_closed = curve.is_closed();
  if (breaks.empty()) return {0, 1};
  std::ranges::sort(breaks);
  const double gap = kSameBreak / curve.length();
  std::vector<double> ends{is_closed ? breaks.front() : 0};
  const double last = ends.front() + 1;
  for (const double t : breaks) {
    if (t > ends.back() + gap && t < last - gap) ends.push_back(t);
  }
  // So that a corner always joins two different edges.
  if (is_closed && ends.size() == 1) ends.push_back(last - 0.5);
  ends.push_back(last);
  return ends;
}

Corner join(const std::vector<Edge>& edges, int before, int after) {
  const Vec2 first = edges[before].curve.normal(edges[before].curve.to);
  const Vec2 second = edges[after].curve.normal(edges[after].curve.from);
  const double turn = std::atan2(cross(first, second), dot(first, second));
  const Vec2 outward = std::cos(turn / 2) * first + std::sin(turn / 2) * Vec2{-first.y, first.x};
  return {edges[after].curve.start(), before, after, pi - turn, outward};
}

void add_loop(const NormalizedProblem& scaled, int loop, const Features& features,
              Outline& outline) {
  const int first = static_cast<int>(outline.edges.size());
  for (const Curve& original : scaled.problem.domain.outline()[loop]) {
    const Curve& curve = scaled.curves[original.part];
    const std::vector<double> ends = edge_ends(curve, features.breaks[curve.part]);
    for (std::size_t i = 1; i < ends.size(); ++i) {
      outline.edges.push_back({curve.piece(ends[i - 1], ends[i]), loop});
      outline.edges.back().curve.part = scaled.part_at(curve.part, (ends[i - 1] + ends[i]) / 2);
    }
  }
  const int count = static_cast<int>(outline.edges.size()) - first;
  for (int i = 0; count > 1 && i < count; ++i) {
    outline.corners.push_back(join(outline.edges, first + (i + count - 1) % count, first + i));
  }
}

/// Estimates how far the solution can be continued out of the domain before it meets a singularity:
/// a corner, a site, or the mirror image of one. Poles must lie within that distance.
class LocalFeatureSize {
 public:
  LocalFeatureSize(const NormalizedProblem& scaled, const Outline& outline,
                   std::span<const Site> sites)
      : outline_(outline),
        sites_(sites),
        largest_(std::min(1.0, kDecayLengths * scaled.equation.decay_length())) {
    for (const Edge& edge : outline.edges) extents_.push_back(extent_of(edge.curve));
  }

  [[nodiscard]] double corner_radius(const Corner& corner) const {
    double reach = std::min(1.5 * largest_, 1.5 * size_near(sites_, corner.at));
    for (int index = 0; index < std::ssize(outline_.edges); ++index) {
      const Curve& curve = outline_.edges[index].curve;
      const bool is_own = index == corner.before || index == corner.after;
      reach = std::min(reach, is_own ? std::min(curve.length(), own_size(curve, corner.at) / 2)
                                     : curve.distance_to(corner.at));
    }
    return reach / 2;
  }

  [[nodiscard]] double size(int index, double t) const {
    const Curve& curve = outline_.edges[index].curve;
    const Vec2 at = curve.point(t);
    double least = std::min({largest_, size_near(sites_, at), own_size(curve, at)});
    std::vector<bool> is_neighbour(outline_.edges.size());
    is_neighbour[index] = true;
    for (const Corner& corner : outline_.corners) {
      const double distance = norm(corner.at - at);
      const bool is_own = corner.before == index || corner.after == index;
      least = std::min(least, is_own ? distance + 2 * corner.radius : distance);
      if (!is_own) continue;
      is_neighbour[corner.before] = is_neighbour[corner.after] = true;
      // In a notch the other side is near. The corner's own poles serve up to its radius.
      if (corner.clearance() < 0.4 * pi) {
        least =
            std::min(least, 2 * std::max(distance, corner.radius * std::cos(corner.clearance())) *
                                std::tan(corner.clearance()));
      }
    }
    for (std::size_t other = 0; other < is_neighbour.size(); ++other) {
      if (is_neighbour[other] || !extents_[other].grown(least).overlaps({at, at})) continue;
      least = std::min(least, size_beside(curve, t, outline_.edges[other].curve));
    }
    return least;
  }

 private:
  /// Inside an elliptic hole the line between the foci is singular.
  static double own_size(const Curve& curve, Vec2 at) {
    if (curve.is_straight()) return INFINITY;
    const auto [first, second] = curve.oval()->foci();
    const double to_focus = std::min(norm(at - first), norm(at - second));
    if (!curve.oval()->clockwise) return to_focus + curve.tightest_radius() / 2;
    return first == second ? to_focus : Curve{Segment{first, second}}.distance_to(at);
  }

  static double size_beside(const Curve& curve, double t, const Curve& other) {
    const Vec2 offset = other.nearest_point(curve.point(t)) - curve.point(t);
    const double distance = norm(offset);
    const double radius = std::min(curve.tightest_radius(), other.tightest_radius());
    if (dot(offset, curve.normal(t)) > 0) return distance;
    // Across the plate, mirror images pile up at the limit points of the two circles.
    return std::sqrt(distance * (distance + 2 * radius));
  }

  const Outline& outline_;
  std::span<const Site> sites_;
  double largest_;
  std::vector<Extent> extents_;  ///< By edge.
};

}  // namespace

double Edge::size_at(double t) const {
  const auto above = std::upper_bound(marks.begin() + 1, marks.end() - 1, t) - marks.begin();
  return std::lerp(sizes[above - 1], sizes[above],
                   (t - marks[above - 1]) / (marks[above] - marks[above - 1]));
}

std::vector<Position> Outline::edge_points() const {
  std::vector<Position> points;
  const auto add = [&](int edge, double t) {
    points.push_back(position_of(edges[edge].curve.point(t)));
  };
  for (int edge = 0; edge < std::ssize(edges); ++edge) {
    for (const Node1d& node : composite_gauss(edges[edge].marks, 2)) add(edge, node.at);
  }
  for (const Corner& corner : corners) {
    const Edge& before = edges[corner.before];
    const Edge& after = edges[corner.after];
    const double distance = 1.01 * kRoughShare * corner.radius;
    add(corner.before, before.curve.to - distance / before.curve.speed(before.curve.to));
    add(corner.after, after.curve.from + distance / after.curve.speed(after.curve.from));
  }
  return points;
}

double Corner::clearance() const { return pi - angle / 2; }

Outline::Outline(const NormalizedProblem& scaled, const Loads& loads) {
  Features features = find_features(scaled, loads);
  sites = features.sites;
  add_support_features(scaled, features);
  for (const auto& patch : patches_of(scaled, loads))
    std::ranges::copy(patch->rim(), std::back_inserter(load_rims));
  for (const SupportLayout::Load& load : scaled.layout.loads) load_rims.push_back({load.line});
  const std::vector<PointForce> edge_forces = place_forces(scaled, features, *this);
  for (int loop = 0; loop < std::ssize(scaled.problem.domain.outline()); ++loop) {
    add_loop(scaled, loop, features, *this);
  }
  if (std::ssize(edges) > kMostCorners) {
    throw InputError(
        fmt::format("{}: domain: the boundary falls into {} edges at its corners, loads, supports "
                    "and jumps, and "
                    "least_squares takes at most {}",
                    scaled.problem.file_name, edges.size(), kMostCorners));
  }
  for (const PointForce& force : edge_forces) {
    const auto distance = [&](const Corner& corner) {
      return norm(corner.at - in_plane(force.at));
    };
    std::ranges::min_element(corners, {}, distance)->force += force.force;
  }
  for (Corner& corner : corners) corner.has_wall = !scaled.layout.walls_at(corner.at).empty();
  const LocalFeatureSize feature_size(scaled, *this, features.sites);
  for (Corner& corner : corners) corner.radius = feature_size.corner_radius(corner);
  for (int index = 0; index < std::ssize(edges); ++index) {
    stop_point();
    Edge& edge = edges[index];
    edge.marks = divide(edge.curve.from, edge.curve.to, [&](double t) {
      return feature_size.size(index, t) / 3 / edge.curve.speed(t);
    });
    for (const double t : edge.marks) edge.sizes.push_back(feature_size.size(index, t));
  }
}

}  // namespace biritz::fundamental
