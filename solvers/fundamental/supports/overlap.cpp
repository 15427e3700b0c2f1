#include "solvers/fundamental/supports/overlap.h"

#include <algorithm>
#include <cmath>

#include "solvers/geometry/curve_tree.h"
#include "solvers/geometry/quadrature.h"
#include "solvers/geometry/regions/crossings.h"
#include "solvers/geometry/regions/rim.h"

namespace biritz::fundamental {
namespace {

/// Ascending: where the overlap's height may have a kink or a square root.
std::vector<double> turning_points(const std::vector<Curve>& rim,
                                   const std::vector<Curve>& boundary) {
  std::vector<double> xs;
  const auto add_ends = [&](const Curve& curve) {
    xs.insert(xs.end(), {curve.start().x, extent_of(curve).low.x, extent_of(curve).high.x});
  };
  for (const Curve& curve : rim) add_ends(curve);
  const auto [left, right] = std::ranges::minmax(xs);
  for (const Curve& edge : boundary) {
    add_ends(edge);
    for (const Curve& curve : rim) {
      if (!extent_of(curve).grown(1e-9).overlaps(extent_of(edge))) continue;
      for (const Vec2 at : common_points(curve, edge)) xs.push_back(at.x);
    }
  }
  std::erase_if(xs, [low = left, high = right](double x) { return x < low || x > high; });
  std::ranges::sort(xs);
  return xs;
}

}  // namespace

CellSamples overlap_rule(const std::vector<Curve>& rim, const std::vector<Curve>& outline,
                         int count) {
  const std::vector<Curve> boundary = as_rim(outline);
  const auto [low, high] = bounds_of(rim);
  const Extent near = Extent{low, high}.grown(0.02 * norm(high - low));
  std::vector<Curve> near_edges = boundary;
  std::erase_if(near_edges, [&](const Curve& edge) { return !near.overlaps(extent_of(edge)); });
  const std::vector<double> xs = turning_points(rim, near_edges);
  CellSamples rule;
  for (std::size_t i = 1; i < xs.size(); ++i) {
    if (xs[i] - xs[i - 1] < 1e-13) continue;
    for (const Node1d& line : crowded_gauss(xs[i - 1], xs[i], count)) {
      std::vector<std::pair<double, int>> crossings = vertical_crossings(rim, line.at);
      std::ranges::copy(vertical_crossings(boundary, line.at), std::back_inserter(crossings));
      std::ranges::sort(crossings);
      int depth = 0;
      for (std::size_t j = 0; j + 1 < crossings.size(); ++j) {
        depth += crossings[j].second;
        if (depth < 2) continue;
        const std::array ends{crossings[j].first, crossings[j + 1].first};
        for (const Node1d& node : composite_gauss(ends, (count + 1) / 2)) {
          rule.points.push_back({line.at, node.at, 0});
          rule.weights.push_back(line.weight * node.weight);
        }
      }
    }
  }
  return rule;
}

}  // namespace biritz::fundamental
