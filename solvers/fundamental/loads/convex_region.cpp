#include "solvers/fundamental/loads/convex_region.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "solvers/fundamental/basis/quadrature.h"

namespace biritz::fundamental {
namespace {

/// Lengths below this, in scaled coordinates, are rounding errors.
constexpr double kLeastLength = 1e-12;

/// The parts of the arcs that lie within `border`.
std::vector<Arc> clip(const std::vector<Arc>& arcs, const Curve& border) {
  std::vector<Arc> kept;
  for (const Arc& arc : arcs) {
    std::vector<double> marks = crossings(arc, border);
    marks.push_back(arc.to);
    double from = arc.from;
    for (const double to : marks) {
      // Off the middle, which is where an arc would touch a border of the same symmetry.
      const Vec2 inner = arc.curve.point(std::lerp(from, to, 0.382));
      if (to > from && side_of(border, inner) < kLeastLength) kept.push_back({arc.curve, from, to});
      from = to;
    }
  }
  std::erase_if(kept, [](const Arc& arc) { return arc.length() < kLeastLength; });
  return kept;
}

double length_of(const std::vector<Arc>& rim) {
  double sum = 0;
  for (const Arc& arc : rim) sum += arc.length();
  return sum;
}

double area_of(const std::vector<Arc>& rim) {
  double sum = 0;
  for (const Arc& arc : rim) {
    for (const Node1d& node : composite_gauss(std::array{arc.from, arc.to}, 16)) {
      sum += node.weight *
             cross(arc.curve.point(node.at) - rim[0].start(), arc.curve.velocity(node.at)) / 2;
    }
  }
  return sum;
}

}  // namespace

ConvexRegion centred_box(Vec2 half_sides) {
  const auto [x, y] = half_sides;
  const std::array<Vec2, 5> corners{{{-x, -y}, {x, -y}, {x, y}, {-x, y}, {-x, -y}}};
  ConvexRegion box;
  for (int side = 0; side < 4; ++side) {
    box.borders.push_back({Segment{corners[side], corners[side + 1]}});
    box.rim.push_back({box.borders.back()});
  }
  return box;
}

ConvexRegion cut(ConvexRegion region, const Curve& border) {
  std::vector<Arc> kept = clip(region.rim, border);
  if (length_of(kept) > length_of(region.rim) - kLeastLength) return region;
  std::vector<Arc> added{{border}};
  for (const Curve& old : region.borders) added = clip(added, old);
  const bool has_depth = std::ranges::any_of(kept, [&](const Arc& arc) {
    return side_of(border, arc.curve.point((arc.from + arc.to) / 2)) < -3e-15;
  });
  kept.insert(kept.end(), added.begin(), added.end());
  if (area_of(kept) <= kLeastLength * length_of(kept)) return {.is_too_thin = has_depth};
  region.borders.push_back(border);
  region.rim = std::move(kept);
  return region;
}

std::vector<Arc> closed(std::vector<Arc> rim) {
  for (Arc& arc : rim) {
    if (arc.oval() == nullptr) arc = {{Segment{arc.start(), arc.end()}}};
  }
  for (Arc& arc : rim) {
    const auto gap_to_end = [&](const Arc& next) { return norm(next.start() - arc.end()); };
    Arc& next = *std::ranges::min_element(rim, {}, gap_to_end);
    if (auto* own = std::get_if<Segment>(&arc.curve.path)) {
      own->end = next.start();
    } else if (auto* following = std::get_if<Segment>(&next.curve.path)) {
      following->start = arc.end();
    }
  }
  return rim;
}

}  // namespace biritz::fundamental
