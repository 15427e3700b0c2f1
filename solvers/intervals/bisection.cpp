#include "solvers/intervals/bisection.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace biritz::intervals {

Point point_in(const Box& box, double share) {
  Point point(box.min.size());
  std::ranges::transform(box.min, box.max, point.begin(),
                         [&](double low, double high) { return std::lerp(low, high, share); });
  return point;
}

std::array<Box, 2> halves(const Box& box, int axis) {
  std::array parts{box, box};
  parts[0].max[axis] = parts[1].min[axis] = std::midpoint(box.min[axis], box.max[axis]);
  return parts;
}

Descent close_in(Enclosure& formula, const AxisSet& axes, const Box& box,
                 const std::function<bool(const Box&)>& holds, std::minstd_rand& random) {
  constexpr std::size_t kMostWork = 1'000'000;  // Boxes times steps.
  std::vector<int> open;
  for (int axis = 0; axis < std::ssize(box.min); ++axis) {
    if (axes[axis] && box.min[axis] < box.max[axis]) open.push_back(axis);
  }
  Descent descent;
  std::vector<std::pair<Box, std::size_t>> waiting{{box, 0}};
  for (std::size_t left = std::min(kMostWork / formula.size(), open.size() * 10 * kMostHalvings);
       left > 0 && !waiting.empty() && !descent.is_complete; --left) {
    const auto [part, cuts] = std::move(waiting.back());
    waiting.pop_back();
    formula.bound(part);
    if (!holds(part)) continue;
    const int axis = open[cuts % open.size()];
    if (axis == open.front()) {
      descent.boxes.resize(cuts / open.size());
      descent.boxes.push_back(part);
    }
    descent.is_complete =
        descent.boxes.size() > kMostHalvings ||
        part.max[axis] - part.min[axis] < 2 * kSmallestSide * std::abs(part.max[axis]);
    const std::array<Box, 2> next = halves(part, axis);
    const std::size_t first = random() / 1024 % 2;
    waiting.emplace_back(next[first], cuts + 1);
    waiting.emplace_back(next[1 - first], cuts + 1);
  }
  return descent;
}

}  // namespace biritz::intervals
