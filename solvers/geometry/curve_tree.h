#pragma once

#include <cstddef>
#include <vector>

#include "solvers/geometry/curve.h"

namespace biritz {

/// An axis-aligned rectangle.
struct Extent {
  Vec2 low;
  Vec2 high;

  [[nodiscard]] Extent grown(double margin) const {
    return {low - Vec2{margin, margin}, high + Vec2{margin, margin}};
  }
  [[nodiscard]] bool overlaps(const Extent& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y &&
           other.low.y <= high.y;
  }
};

/// Of its whole path.
Extent extent_of(const Curve& curve);
Extent extent_of(const Loop& loop);

/// A hierarchy of bounding rectangles, so that a query looks only at the curves near it.
class CurveTree {
 public:
  explicit CurveTree(const std::vector<Loop>& loops = {});

  /// Calls `visit` with each curve whose extent overlaps `region`.
  template <class Visit>
  void search(const Extent& region, const Visit& visit) const {
    if (!curves_.empty()) search(0, 0, curves_.size(), region, visit);
  }

  /// Calls `visit` with each curve that the ray from `point` towards +x crosses an odd number of
  /// times. The point is inside a loop if that holds for an odd number of its curves.
  template <class Visit>
  void cast_ray(Vec2 point, const Visit& visit) const {
    search({point, {HUGE_VAL, point.y}}, [&](const Curve& curve) {
      if (ray_crosses(curve, point)) visit(curve);
    });
  }

 private:
  static constexpr std::size_t kLeafSize = 4;

  void build(std::size_t node, std::size_t first, std::size_t last);

  template <class Visit>
  void search(std::size_t node, std::size_t first, std::size_t last, const Extent& region,
              const Visit& visit) const {
    if (!nodes_[node].overlaps(region)) return;
    if (last - first <= kLeafSize) {
      for (std::size_t i = first; i < last; ++i) {
        if (curves_[i].extent.overlaps(region)) visit(curves_[i].curve);
      }
      return;
    }
    const std::size_t middle = (first + last) / 2;
    search(2 * node + 1, first, middle, region, visit);
    search(2 * node + 2, middle, last, region, visit);
  }

  struct Entry {
    Curve curve;
    Extent extent;
  };

  std::vector<Entry> curves_;
  std::vector<Extent> nodes_;  ///< The children of node i are 2i + 1 and 2i + 2.
};

}  // namespace biritz
