#include "solvers/problem/audit/singular_points.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/graph/node.h"
#include "solvers/intervals/bisection.h"

namespace biritz {
namespace {

/// Steps of interval arithmetic, for one formula.
constexpr long kMostSearchSteps = 5'000'000;

/// An expression that is positive wherever the operation is finite, unless that always is.
std::optional<Expr> margin_of(const Node& node) {
  switch (node.op) {
      // clang-format off
    case Op::divide: return abs(node.operands[1]);
    case Op::tan: return abs(cos(node.operands[0]));
    case Op::sqrt: case Op::log: case Op::pow: return node.operands[0];
    case Op::asin: case Op::acos: return 1 - abs(node.operands[0]);
    default: return std::nullopt;
      // clang-format on
  }
}

bool may_reach(const Domain& domain, const Box& box) {
  double diagonal = 0;
  for (std::size_t axis = 0; axis < box.min.size(); ++axis) {
    diagonal = std::hypot(diagonal, box.max[axis] - box.min[axis]);
  }
  return domain.contains(intervals::point_in(box), diagonal / 2);
}

/// Halves the boxes in which the margin may reach 0, and keeps the few at whose centres it is
/// lowest.
std::optional<Point> worst_point(const Expr& margin, const Domain& domain, long& steps_left) {
  const int dimension = domain.dimension();
  const std::size_t most_boxes = dimension <= 3 ? 8 : 2;
  intervals::Enclosure enclosure({margin});
  const auto range_on = [&](const Box& box) {
    steps_left -= enclosure.size() + dimension;
    enclosure.bound(box);
    return enclosure.ranges()[enclosure.outputs().front()];
  };
  std::vector<std::pair<double, Box>> boxes{{0, domain.bounds()}};
  for (int cut = 0; cut < intervals::kMostHalvings * dimension; ++cut) {
    std::vector<std::pair<double, Box>> halves;
    for (const auto& [rank, box] : boxes) {
      for (const Box& half : intervals::halves(box, cut % dimension)) {
        if (range_on(half).low > 0 || !may_reach(domain, half)) continue;
        const Point centre = intervals::point_in(half);
        halves.emplace_back(range_on({centre, centre}).high, half);
      }
    }
    if (halves.empty() || steps_left < 0) return std::nullopt;
    std::ranges::stable_sort(halves, {}, &std::pair<double, Box>::first);
    halves.resize(std::min(halves.size(), most_boxes));
    boxes = std::move(halves);
  }
  return intervals::point_in(boxes.front().second);
}

}  // namespace

std::vector<Point> singular_points(const Expr& formula, const Domain& domain) {
  std::vector<Point> points;
  long steps_left = kMostSearchSteps;
  for (const Expr& part : topological_order({formula})) {
    const std::optional<Expr> margin = margin_of(part.node());
    if (!margin || margin->constant() || steps_left < 0) continue;
    if (const auto point = worst_point(*margin, domain, steps_left)) points.push_back(*point);
  }
  return points;
}

}  // namespace biritz
