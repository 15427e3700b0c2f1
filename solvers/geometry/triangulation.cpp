#include "solvers/geometry/triangulation.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace biritz {
namespace {

struct SweptEdge : Branch {
  int index = 0;
  double tiled_to = 0;  ///< For a floor, the x up to which the region above it is tiled.

  /// Whether the region lies above it.
  [[nodiscard]] bool is_floor() const { return runs_right; }
  /// For an edge that starts where this one is already under way. The two may share either end.
  [[nodiscard]] bool is_below(const SweptEdge& later) const {
    const double last = std::min(right.x, later.right.x);
    double gap = 0;
    for (const double x : {later.left.x, (later.left.x + last) / 2, last}) {
      gap += later.at(x).y - at(x).y;
    }
    return gap > 0;
  }
  /// A straight line between two values of x that leaves all of the region on one side.
  [[nodiscard]] Segment cover(double from, double to) const {
    if (b == 0 || (b > 0) != is_floor()) return {at(from), at(to)};
    const Vec2 middle = at((from + to) / 2);
    const double rise = slope_at(middle.x) * (to - from) / 2;
    // Across a sliver at a vertical tangent the slope is all rounding error.
    if (!(std::abs(rise) <= std::abs(right.y - left.y))) return {at(from), at(to)};
    return {{from, middle.y - rise}, {to, middle.y + rise}};
  }
};

/// A vertical line that moves to the right. Between each floor that it cuts and the next edge up
/// lies a trapezium, which ends whenever either of the two changes.
class TrapeziumSweep {
 public:
  void start(SweptEdge& edge) {
    const auto place = std::ranges::partition_point(
        cut_, [&](const SweptEdge* other) { return other->is_below(edge); });
    tile_below(place - cut_.begin(), edge.left.x);
    cut_.insert(place, &edge);
  }

  void finish(const SweptEdge& edge) {
    const auto place = std::ranges::find(cut_, &edge);
    tile_below(place - cut_.begin(), edge.right.x);
    tile_below(place - cut_.begin() + 1, edge.right.x);
    cut_.erase(place);
  }

  std::vector<Triangle> triangles() && { return std::move(triangles_); }

 private:
  void tile_below(std::ptrdiff_t index, double x) {
    if (index == 0 || index == std::ssize(cut_) || !cut_[index - 1]->is_floor()) return;
    SweptEdge& bottom = *cut_[index - 1];
    const SweptEdge& top = *cut_[index];
    const double from = std::exchange(bottom.tiled_to, x);
    if (from == x) return;
    const Segment low = bottom.cover(from, x);
    const Segment high = top.cover(from, x);
    add({low.start, low.end - low.start, high.end - low.start, bottom.index, top.index});
    add({low.start, high.end - low.start, high.start - low.start, bottom.index, top.index});
  }

  void add(const Triangle& triangle) {
    if (triangle.area() > 0) triangles_.push_back(triangle);
  }

  std::vector<SweptEdge*> cut_;  ///< From the bottom up.
  std::vector<Triangle> triangles_;
};

}  // namespace

std::vector<Triangle> triangulate(const std::vector<Branch>& branches) {
  std::vector<SweptEdge> swept;
  for (int index = 0; index < std::ssize(branches); ++index) {
    const Branch& branch = branches[index];
    if (branch.left.x < branch.right.x) swept.push_back({branch, index, branch.left.x});
  }
  // At one x, edges finish before others start.
  std::vector<std::tuple<double, bool, std::size_t>> events;
  for (std::size_t i = 0; i < swept.size(); ++i) {
    events.emplace_back(swept[i].left.x, true, i);
    events.emplace_back(swept[i].right.x, false, i);
  }
  std::ranges::sort(events);

  TrapeziumSweep sweep;
  for (const auto& [x, starts, index] : events) {
    if (starts) {
      sweep.start(swept[index]);
    } else {
      sweep.finish(swept[index]);
    }
  }
  return std::move(sweep).triangles();
}

}  // namespace biritz
