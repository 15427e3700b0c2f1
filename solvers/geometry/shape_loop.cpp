#include "solvers/geometry/shape_loop.h"

#include <algorithm>
#include <utility>

namespace biritz {
namespace {

/// The shape's boundary in its own direction, and whether that is anticlockwise.
std::pair<Loop, bool> trace(const Shape& shape, int first_part) {
  if (const auto* ball = std::get_if<Ball>(&shape)) {
    const Oval circle{{ball->center[0], ball->center[1]}, {ball->radius, ball->radius}};
    return {{{circle, first_part}}, true};
  }
  if (const auto* ellipse = std::get_if<Ellipse>(&shape)) {
    return {{{Oval{ellipse->center, ellipse->radii}, first_part}}, true};
  }
  Loop loop;
  if (const auto* polygon = std::get_if<Polygon>(&shape)) {
    const std::vector<Vec2>& vertices = polygon->vertices;
    for (int i = 0; i < std::ssize(vertices); ++i) {
      loop.push_back({Segment{vertices[i], vertices[(i + 1) % vertices.size()]}, first_part + i});
    }
    return {loop, signed_area(*polygon) > 0};
  }
  const auto& [low, high] = std::get<Box>(shape);
  loop = {{Segment{{low[0], low[1]}, {high[0], low[1]}}, first_part + 2},
          {Segment{{high[0], low[1]}, {high[0], high[1]}}, first_part + 1},
          {Segment{{high[0], high[1]}, {low[0], high[1]}}, first_part + 3},
          {Segment{{low[0], high[1]}, {low[0], low[1]}}, first_part}};
  return {loop, true};
}

}  // namespace

Loop loop_of(const Shape& shape, bool is_hole, int first_part) {
  auto [loop, anticlockwise] = trace(shape, first_part);
  if (anticlockwise != is_hole) return loop;
  std::ranges::reverse(loop);
  for (Curve& curve : loop) {
    if (auto* segment = std::get_if<Segment>(&curve.path)) std::swap(segment->start, segment->end);
    if (auto* oval = std::get_if<Oval>(&curve.path)) oval->clockwise = true;
  }
  return loop;
}

}  // namespace biritz
