#include "solvers/geometry/curve_tree.h"

#include <algorithm>

namespace biritz {
namespace {

Extent joined(const Extent& a, const Extent& b) {
  return {{std::min(a.low.x, b.low.x), std::min(a.low.y, b.low.y)},
          {std::max(a.high.x, b.high.x), std::max(a.high.y, b.high.y)}};
}

}  // namespace

Extent extent_of(const Curve& curve) {
  if (const auto* oval = std::get_if<Oval>(&curve.path)) {
    return {oval->center - oval->radii, oval->center + oval->radii};
  }
  Extent extent{curve.point(0), curve.point(0)};
  for (const Curve& piece : monotone_pieces(curve)) {
    extent = joined(extent, {piece.end(), piece.end()});
  }
  return extent;
}

Extent extent_of(const Loop& loop) {
  Extent extent{{HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL}};
  for (const Curve& curve : loop) extent = joined(extent, extent_of(curve));
  return extent;
}

CurveTree::CurveTree(const std::vector<Loop>& loops) {
  for (const Loop& loop : loops) {
    for (const Curve& curve : loop) curves_.push_back({curve, extent_of(curve)});
  }
  if (!curves_.empty()) build(0, 0, curves_.size());
}

void CurveTree::build(std::size_t node, std::size_t first, std::size_t last) {
  Extent extent = curves_[first].extent;
  for (std::size_t i = first + 1; i < last; ++i) extent = joined(extent, curves_[i].extent);
  if (nodes_.size() <= node) nodes_.resize(node + 1);
  nodes_[node] = extent;
  if (last - first <= kLeafSize) return;

  const Vec2 sides = extent.high - extent.low;
  const auto axis = sides.x > sides.y ? &Vec2::x : &Vec2::y;
  const std::size_t middle = (first + last) / 2;
  std::ranges::nth_element(
      curves_.data() + first, curves_.data() + middle, curves_.data() + last, {},
      [&](const Entry& entry) { return (entry.extent.low + entry.extent.high).*axis; });
  build(2 * node + 1, first, middle);
  build(2 * node + 2, middle, last);
}

}  // namespace biritz
