#include "solvers/geometry/triangulation.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace biritz {
namespace {

struct SweptEdge {
  Vec2 left;
  Vec2 right;
  bool is_floor = false;  ///< The region lies above it.
  double tiled_to = 0;    ///< For a floor, the x up to which the region above it is tiled.

  [[nodiscard]] Vec2 at(double x) const {
    return {x, std::lerp(left.y, right.y, (x - left.x) / (right.x - left.x))};
  }
  /// For an edge that starts where this one is already under way.
  [[nodiscard]] bool is_below(const SweptEdge& later) const {
    const Vec2 probe = later.left == left ? later.right : later.left;
    return cross(right - left, probe - left) > 0;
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
    if (index == 0 || index == std::ssize(cut_) || !cut_[index - 1]->is_floor) return;
    SweptEdge& bottom = *cut_[index - 1];
    const SweptEdge& top = *cut_[index];
    const double from = std::exchange(bottom.tiled_to, x);
    if (from == x) return;
    add(bottom.at(from), bottom.at(x), top.at(x));
    add(bottom.at(from), top.at(x), top.at(from));
  }

  void add(Vec2 a, Vec2 b, Vec2 c) {
    const Triangle triangle{a, b - a, c - a};
    if (triangle.area() > 0) triangles_.push_back(triangle);
  }

  std::vector<SweptEdge*> cut_;  ///< From the bottom up.
  std::vector<Triangle> triangles_;
};

}  // namespace

std::vector<Triangle> triangulate(const std::vector<Segment>& edges) {
  std::vector<SweptEdge> swept;
  for (const auto& [start, end] : edges) {
    if (start.x < end.x) swept.push_back({start, end, true, start.x});
    if (start.x > end.x) swept.push_back({end, start, false});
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
