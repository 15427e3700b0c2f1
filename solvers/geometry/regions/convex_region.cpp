#include "solvers/geometry/regions/convex_region.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "solvers/geometry/quadrature.h"
#include "solvers/geometry/regions/crossings.h"

namespace biritz {
namespace {

/// Lengths below this, in scaled coordinates, are rounding errors.
constexpr double kLeastLength = 1e-12;

/// The parts of the arcs that lie within `border`.
std::vector<Curve> clip(const std::vector<Curve>& arcs, const Curve& border) {
  std::vector<Curve> kept;
  for (const Curve& arc : arcs) {
    std::vector<double> marks = crossings(arc, border);
    marks.push_back(arc.to);
    double from = arc.from;
    for (const double to : marks) {
      // Off the middle, which is where an arc would touch a border of the same symmetry.
      const Vec2 inner = arc.point(std::lerp(from, to, 0.382));
      if (to > from && side_of(border, inner) < kLeastLength) kept.push_back(arc.piece(from, to));
      from = to;
    }
  }
  std::erase_if(kept, [](const Curve& arc) { return arc.length() < kLeastLength; });
  return kept;
}

double length_of(const std::vector<Curve>& rim) {
  double sum = 0;
  for (const Curve& arc : rim) sum += arc.length();
  return sum;
}

}  // namespace

ConvexRegion centred_box(Vec2 half_sides) {
  const auto [x, y] = half_sides;
  const std::array<Vec2, 5> corners{{{-x, -y}, {x, -y}, {x, y}, {-x, y}, {-x, -y}}};
  ConvexRegion box;
  for (int side = 0; side < 4; ++side) {
    box.borders.push_back({Segment{corners[side], corners[side + 1]}});
    box.rim.push_back(box.borders.back());
  }
  return box;
}

ConvexRegion cut(ConvexRegion region, const Curve& border) {
  std::vector<Curve> kept = clip(region.rim, border);
  if (length_of(kept) > length_of(region.rim) - kLeastLength) return region;
  std::vector<Curve> added{border};
  for (const Curve& old : region.borders) added = clip(added, old);
  const bool has_depth = std::ranges::any_of(kept, [&](const Curve& arc) {
    return side_of(border, arc.point((arc.from + arc.to) / 2)) < -3e-15;
  });
  kept.insert(kept.end(), added.begin(), added.end());
  if (area_of(kept) <= kLeastLength * length_of(kept)) return {.is_too_thin = has_depth};
  region.borders.push_back(border);
  region.rim = std::move(kept);
  return region;
}

std::vector<Curve> closed(std::vector<Curve> rim) {
  for (Curve& arc : rim) {
    if (arc.is_straight()) arc = {Segment{arc.start(), arc.end()}};
  }
  for (Curve& arc : rim) {
    const auto gap_to_end = [&](const Curve& next) { return norm(next.start() - arc.end()); };
    Curve& next = *std::ranges::min_element(rim, {}, gap_to_end);
    if (auto* own = std::get_if<Segment>(&arc.path)) {
      own->end = next.start();
    } else if (auto* following = std::get_if<Segment>(&next.path)) {
      following->start = arc.end();
    }
  }
  return rim;
}

}  // namespace biritz
