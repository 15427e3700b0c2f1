#include "apps/library/mesh/section.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <optional>

#include "solvers/geometry/shape_loop.h"

namespace biritz::app {
namespace {

constexpr double kTurnOfChord = std::numbers::pi / 90;

/// A shape whose x and y are those of the cut, unless the plane misses it.
std::optional<Shape> cut_shape(const Shape& shape, const Point& through) {
  if (const auto* box = std::get_if<Box>(&shape)) {
    for (std::size_t axis = 2; axis < through.size(); ++axis) {
      if (through[axis] <= box->min[axis] || through[axis] >= box->max[axis]) return std::nullopt;
    }
    return shape;
  }
  // Above two dimensions there are no other shapes.
  const auto& ball = std::get<Ball>(shape);
  double squared_radius = ball.radius * ball.radius;
  for (std::size_t axis = 2; axis < through.size(); ++axis) {
    squared_radius -= std::pow(through[axis] - ball.center[axis], 2);
  }
  if (squared_radius <= 0) return std::nullopt;
  return Ball{ball.center, std::sqrt(squared_radius)};
}

std::vector<Loop> cut_shapes(const Domain& domain,
                             const std::function<Point(const Shape&)>& plane_for) {
  if (domain.dimension() == 2) return domain.outline();
  const auto& parts = domain.parts();
  std::vector<Loop> loops;
  for (int index = 0; index <= static_cast<int>(domain.holes().size()); ++index) {
    const Shape& shape = domain.shape(index);
    const auto part =
        static_cast<int>(std::ranges::find(parts, index, &Part::shape) - parts.begin());
    if (const std::optional<Shape> cut = cut_shape(shape, plane_for(shape))) {
      loops.push_back(loop_of(*cut, index > 0, part));
    }
  }
  return loops;
}

}  // namespace

std::vector<Loop> section_of(const Domain& domain, const Point& through) {
  return cut_shapes(domain, [&](const Shape&) { return through; });
}

std::vector<Loop> projection_of(const Domain& domain) {
  return cut_shapes(domain, [](const Shape& shape) { return centre_of(bounds_of(shape)); });
}

Point centre_of(const Box& box) {
  Point centre(box.min.size());
  for (std::size_t i = 0; i < centre.size(); ++i) centre[i] = (box.min[i] + box.max[i]) / 2;
  return centre;
}

std::vector<Vec2> trace(const Curve& curve) {
  const int segments =
      std::max(1, static_cast<int>(std::ceil(std::abs(curve.turn()) / kTurnOfChord - 1e-9)));
  std::vector<Vec2> points;
  for (int i = 0; i <= segments; ++i) points.push_back(curve.point(1.0 * i / segments));
  return points;
}

}  // namespace biritz::app
