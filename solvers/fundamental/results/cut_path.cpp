#include "solvers/fundamental/results/cut_path.h"

#include <algorithm>
#include <cmath>

#include "solvers/fundamental/boundary/subdivision.h"
#include "solvers/geometry/regions/crossings.h"

namespace biritz::fundamental {
namespace {

constexpr double kLongestPanel = 0.15;
constexpr int kPointsOnPanel = 8;

/// The ascending parameters at which the path meets the curves, with its own ends.
std::vector<double> meetings(const Curve& path, std::span<const Curve> curves, double tolerance) {
  std::vector<double> found{path.from, path.to};
  for (const Curve& curve : curves) {
    for (const Vec2 at : common_points(path, curve)) found.push_back(path.nearest(at));
    for (const Vec2 at : {curve.start(), curve.end()}) {
      if (path.distance_to(at) < tolerance) found.push_back(path.nearest(at));
    }
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

double cut_tolerance(const NormalizedProblem& scaled) {
  return scaled.problem.domain.boundary_tolerance() / scaled.frame.length;
}

Curve scaled_cut(const Segment& given, const NormalizedProblem& scaled) {
  const Curve line = scaled.frame.to_scaled(Curve{given});
  for (const Curve& other : scaled.layout.lines()) {
    const Vec2 normal = other.normal(0);
    const double of_start = dot(line.start() - other.start(), normal);
    const double of_end = dot(line.end() - other.start(), normal);
    if (std::max(std::abs(of_start), std::abs(of_end)) < kClearStep * cut_tolerance(scaled))
      return {Segment{line.start() - of_start * normal, line.end() - of_end * normal}};
  }
  return line;
}

std::vector<Curve> pieces_on_plate(const Curve& path, const NormalizedProblem& scaled) {
  const double tolerance = cut_tolerance(scaled);
  const std::vector<double> ends = meetings(path, scaled.curves, tolerance);
  std::vector<Curve> pieces;
  for (std::size_t i = 1; i < ends.size(); ++i) {
    const Curve piece = path.piece(ends[i - 1], ends[i]);
    const Position middle = position_of(piece.point((piece.from + piece.to) / 2));
    if (piece.length() > tolerance && scaled.contains(middle, tolerance)) pieces.push_back(piece);
  }
  return pieces;
}

std::vector<Curve> pieces_with_plate_on_right(const Curve& path, const NormalizedProblem& scaled) {
  const double step = kClearStep * cut_tolerance(scaled);
  std::vector<Curve> pieces = pieces_on_plate(path, scaled);
  std::erase_if(pieces, [&](const Curve& piece) {
    const double middle = (piece.from + piece.to) / 2;
    return !scaled.contains(position_of(piece.point(middle) + step * piece.normal(middle)));
  });
  return pieces;
}

PathRule::PathRule(const FittedSolution& solution, std::span<const Singularity> singularities)
    : scaled_(solution.prepared().scaled) {
  const Outline& outline = solution.prepared().outline();
  jumps_ = outline.load_rims;
  for (const SupportLayout::Wall& wall : scaled_.layout.walls) jumps_.push_back({wall.line});
  features_ = outline.features.sites;
  for (const Corner& corner : outline.corners)
    features_.push_back({corner.at, kRoughShare * corner.radius});
  for (const Singularity& place : singularities) {
    if (place.order == 2) features_.push_back({scaled_place(place, scaled_), 0});
  }
  for (const Edge& edge : outline.edges) {
    for (std::size_t i = 0; i < edge.marks.size(); ++i)
      features_.push_back({edge.curve.point(edge.marks[i]), edge.sizes[i] / 2});
  }
}

std::vector<Node1d> PathRule::nodes_on(const Curve& piece) const {
  const double longest =
      std::min({kLongestPanel, 2 * scaled_.equation.decay_length(), piece.tightest_radius() / 2});
  const auto spacing = [&](double t) {
    return std::min(longest, 0.7 * std::max(kAside, size_near(features_, piece.point(t)))) /
           piece.speed(t);
  };
  const std::vector<double> ends = meetings(piece, jumps_, cut_tolerance(scaled_));
  std::vector<Node1d> nodes;
  for (std::size_t i = 1; i < ends.size(); ++i) {
    if (ends[i] - ends[i - 1] < 1e-14) continue;
    std::ranges::copy(composite_gauss(divide(ends[i - 1], ends[i], spacing), kPointsOnPanel),
                      std::back_inserter(nodes));
  }
  return nodes;
}

Position PathRule::point_at(const Curve& path, double t) const {
  const Position aside = position_of(path.point(t) + kAside * path.normal(t));
  return scaled_.contains(aside) ? aside : position_of(path.point(t));
}

}  // namespace biritz::fundamental
