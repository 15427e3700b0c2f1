#include "apps/mesh/section.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace biritz::app {
namespace {

constexpr int kOvalSegments = 180;

Loop cut_box(const Box& box, const Point& through, int first_part) {
  for (std::size_t axis = 2; axis < through.size(); ++axis) {
    if (through[axis] <= box.min[axis] || through[axis] >= box.max[axis]) return {};
  }
  const Vec2 south_west{box.min[0], box.min[1]};
  const Vec2 south_east{box.max[0], box.min[1]};
  const Vec2 north_east{box.max[0], box.max[1]};
  const Vec2 north_west{box.min[0], box.max[1]};
  return {{Segment{south_west, south_east}, first_part + 2},
          {Segment{south_east, north_east}, first_part + 1},
          {Segment{north_east, north_west}, first_part + 3},
          {Segment{north_west, south_west}, first_part}};
}

Loop cut_ball(const Ball& ball, const Point& through, int part) {
  double squared_radius = ball.radius * ball.radius;
  for (std::size_t axis = 2; axis < through.size(); ++axis) {
    squared_radius -= std::pow(through[axis] - ball.center[axis], 2);
  }
  if (squared_radius <= 0) return {};
  const double radius = std::sqrt(squared_radius);
  return {{Oval{{ball.center[0], ball.center[1]}, {radius, radius}}, part}};
}

/// Turns the loop round, so that the domain lies to the left of a hole's curves.
void reverse(Loop& loop) {
  std::ranges::reverse(loop);
  for (Curve& curve : loop) {
    if (auto* segment = std::get_if<Segment>(&curve.path)) std::swap(segment->start, segment->end);
    if (auto* oval = std::get_if<Oval>(&curve.path)) oval->clockwise = true;
  }
}

std::vector<Loop> cut_shapes(const Domain& domain,
                             const std::function<Point(const Shape&)>& plane_for) {
  if (domain.dimension() == 2) return domain.outline();
  const auto& parts = domain.parts();
  std::vector<Loop> loops;
  for (int index = 0; index <= static_cast<int>(domain.holes().size()); ++index) {
    const Shape& shape = index == 0 ? domain.outer() : domain.holes()[index - 1].shape;
    const auto part =
        static_cast<int>(std::ranges::find(parts, index, &Part::shape) - parts.begin());
    // Above two dimensions there are no other shapes.
    const auto* box = std::get_if<Box>(&shape);
    Loop loop = box != nullptr ? cut_box(*box, plane_for(shape), part)
                               : cut_ball(std::get<Ball>(shape), plane_for(shape), part);
    if (index > 0) reverse(loop);
    if (!loop.empty()) loops.push_back(std::move(loop));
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
  const int segments = std::holds_alternative<Oval>(curve.path) ? kOvalSegments : 1;
  std::vector<Vec2> points;
  for (int i = 0; i <= segments; ++i) points.push_back(curve.point(1.0 * i / segments));
  return points;
}

}  // namespace biritz::app
