#include "solvers/geometry/shape_loop.h"

#include <algorithm>

namespace biritz {

Loop curves_of(const Shape& shape, int first_part) {
  if (const auto* ball = std::get_if<Ball>(&shape)) {
    const Oval circle{{ball->center[0], ball->center[1]}, {ball->radius, ball->radius}};
    return {{circle, first_part}};
  }
  if (const auto* ellipse = std::get_if<Ellipse>(&shape)) {
    return {{Oval{ellipse->center, ellipse->radii}, first_part}};
  }
  if (const auto* polygon = std::get_if<Polygon>(&shape)) {
    Loop loop;
    const std::vector<Vec2>& vertices = polygon->vertices;
    for (int i = 0; i < std::ssize(vertices); ++i) {
      loop.push_back(side_between(vertices[i], vertices[(i + 1) % vertices.size()],
                                  polygon->turns.empty() ? 0 : polygon->turns[i], first_part + i));
    }
    return loop;
  }
  const auto& [low, high] = std::get<Box>(shape);
  return {{Segment{{low[0], low[1]}, {high[0], low[1]}}, first_part + 2},
          {Segment{{high[0], low[1]}, {high[0], high[1]}}, first_part + 1},
          {Segment{{high[0], high[1]}, {low[0], high[1]}}, first_part + 3},
          {Segment{{low[0], high[1]}, {low[0], low[1]}}, first_part}};
}

Loop loop_of(const Shape& shape, bool is_hole, int first_part) {
  Loop loop = curves_of(shape, first_part);
  if ((area_of(loop) > 0) != is_hole) return loop;
  std::ranges::reverse(loop);
  for (Curve& curve : loop) curve = curve.reversed();
  return loop;
}

}  // namespace biritz
