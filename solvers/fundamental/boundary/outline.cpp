#include "solvers/fundamental/boundary/outline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "engine/error.h"
#include "engine/machine/parallel.h"
#include "solvers/fundamental/boundary/feature_size.h"
#include "solvers/fundamental/boundary/subdivision.h"
#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {
namespace {

using std::numbers::pi;

/// Breaks that are closer than this are one.
constexpr double kSameBreak = 1e-10;
/// Corners are slight if they turn by less than this, and their loop has more than so many such.
constexpr double kSlightTurn = 8 * pi / 180;
constexpr int kFewSlightCorners = 24;
/// Curvatures that differ by less than this share are those of one circle, rounded.
constexpr double kSameCurvature = 1e-6;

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
  double turn = turn_between(edges[before].curve, edges[after].curve);
  if (std::abs(turn) < 1e-9) turn = 0;
  return {edges[after].curve.start(), before, after, pi - turn, rotated(first, turn / 2)};
}

/// Whether nothing but the geometry changes where one curve follows another.
bool is_plain_vertex(const NormalizedProblem& scaled, const Features& features, const Curve& before,
                     const Curve& after) {
  const auto is_broken = [&](const Curve& curve, double end) {
    return std::ranges::any_of(features.breaks[curve.part], [&](double t) {
      return std::abs(t - end) * scaled.curves[curve.part].length() <= kSameBreak;
    });
  };
  return before.part != after.part && &scaled.law_on(before.part) == &scaled.law_on(after.part) &&
         !is_broken(before, 1) && !is_broken(after, 0);
}

/// Whether the solution is smooth across a plain vertex. Data that vary may kink just there.
bool is_seamless(const NormalizedProblem& scaled, const Corner& corner, const Curve& before,
                 const Curve& after) {
  const auto is_constant = [](const Expr& formula) { return formula.constant().has_value(); };
  return corner.angle == pi && !changes_curvature(before, after) &&
         std::ranges::all_of(scaled.law_on(after.part).formulas, is_constant);
}

/// Adds the corners of the last loop, whose edges start at `first`, and finds its stretches.
void add_corners(const NormalizedProblem& scaled, const Features& features, int first,
                 Outline& outline) {
  std::vector<Edge>& edges = outline.edges;
  const int count = static_cast<int>(edges.size()) - first;
  std::vector<Corner> corners;
  for (int i = 0; count > 1 && i < count; ++i) {
    Corner corner = join(edges, first + (i + count - 1) % count, first + i);
    const Curve& before = edges[corner.before].curve;
    const Curve& after = edges[corner.after].curve;
    const bool is_plain = is_plain_vertex(scaled, features, before, after);
    corner.is_slight = is_plain && std::abs(corner.angle - pi) < kSlightTurn;
    if (!is_plain || !is_seamless(scaled, corner, before, after)) corners.push_back(corner);
  }
  const bool are_few = std::ranges::count_if(corners, &Corner::is_slight) <= kFewSlightCorners;
  std::set<int> starts;
  for (Corner& corner : corners) {
    corner.is_slight = corner.is_slight && !are_few;
    if (!corner.is_slight) starts.insert(corner.after);
    outline.corners.push_back(corner);
  }
  int stretch = starts.empty() ? first : *starts.rbegin();
  for (int index = first; index < first + count; ++index) {
    if (starts.contains(index)) stretch = index;
    edges[index].stretch = stretch;
  }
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
  add_corners(scaled, features, first, outline);
}

void add_features_of(const Outline& other, Outline& outline) {
  Features& features = outline.features;
  for (std::size_t part = 0; part < features.breaks.size(); ++part)
    std::ranges::copy(other.features.breaks[part], std::back_inserter(features.breaks[part]));
  for (const Feature& site : other.features.sites) {
    if (size_near(features.sites, site.at) <= site.size) continue;
    features.sites.push_back(site);
    outline.sites.push_back(site);
  }
  std::ranges::copy(other.load_rims, std::back_inserter(outline.load_rims));
}

void note_what_acts(const NormalizedProblem& scaled, const std::vector<Edge>& edges,
                    std::span<const Outline* const> cases, Corner& corner) {
  corner.has_wall = !scaled.layout.walls_at(corner.at).empty();
  corner.has_line_end = scaled.layout.has_line_end_at(corner.at);
  corner.is_loaded = corner.force != 0 || scaled.law_on(edges[corner.before].part()).has_data ||
                     scaled.law_on(edges[corner.after].part()).has_data;
  for (const Outline* other : cases) {
    for (const Corner& same : other->corners) {
      if (!is_same_place(same.at, corner.at)) continue;
      corner.has_line_end = corner.has_line_end || same.has_line_end;
      corner.is_loaded = corner.is_loaded || same.is_loaded;
    }
  }
}

double between_marks(std::span<const double> marks, std::span<const double> values, double t) {
  const auto above = std::upper_bound(marks.begin() + 1, marks.end() - 1, t) - marks.begin();
  return std::lerp(values[above - 1], values[above],
                   (t - marks[above - 1]) / (marks[above] - marks[above - 1]));
}

}  // namespace

bool changes_curvature(const Curve& before, const Curve& after) {
  const double first = before.curvature(before.to);
  return std::abs(after.curvature(after.from) - first) > kSameCurvature * std::abs(first);
}

double Edge::size_at(double t) const { return between_marks(marks, sizes, t); }

double Edge::depth_at(double t) const { return between_marks(marks, depths, t); }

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

Outline::Outline(const NormalizedProblem& scaled, const Loads& loads,
                 std::span<const Outline* const> cases)
    : features(find_features(scaled, loads)) {
  sites = features.sites;
  add_support_features(scaled, features);
  for (const auto& patch : patches_of(scaled, loads))
    std::ranges::copy(patch->rim(), std::back_inserter(load_rims));
  for (const SupportLayout::Load& load : scaled.layout.loads) load_rims.push_back({load.line});
  const std::vector<PointForce> edge_forces = place_forces(scaled, features, *this);
  for (const Outline* other : cases) add_features_of(*other, *this);
  for (int loop = 0; loop < std::ssize(scaled.problem.domain.outline()); ++loop) {
    add_loop(scaled, loop, features, *this);
  }
  const auto sharp = std::ranges::count(corners, false, &Corner::is_slight);
  if (sharp > kMostCorners) {
    throw InputError(fmt::format(
        "{}: domain: the boundary falls into {} edges at its corners, loads, supports and "
        "jumps, and least_squares takes at most {}",
        scaled.problem.file_name, sharp, kMostCorners));
  }
  for (const PointForce& force : edge_forces) {
    const auto distance = [&](const Corner& corner) {
      return norm(corner.at - in_plane(force.at));
    };
    Corner& corner = *std::ranges::min_element(corners, {}, distance);
    corner.force += force.force;
    // Of a source in the open plane, only the share in the corner's angle enters the domain.
    if (!scaled.equation.bends())
      inner_forces.push_back({position_of(corner.at), force.force * 2 * pi / corner.angle});
  }
  for (Corner& corner : corners) note_what_acts(scaled, edges, cases, corner);
  const LocalFeatureSize feature_size(scaled, *this, features.sites);
  for (Corner& corner : corners) corner.radius = feature_size.corner_radius(corner);
  for (int index = 0; index < std::ssize(edges); ++index) {
    stop_point();
    Edge& edge = edges[index];
    edge.marks = divide(edge.curve.from, edge.curve.to, [&](double t) {
      return feature_size.size(index, t) / 3 / edge.curve.speed(t);
    });
    for (const double t : edge.marks) {
      edge.sizes.push_back(feature_size.size(index, t));
      edge.depths.push_back(feature_size.pole_depth(index, t, edge.sizes.back()));
    }
  }
}

}  // namespace biritz::fundamental
