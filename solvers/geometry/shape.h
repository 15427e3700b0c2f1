#pragma once

#include <variant>
#include <vector>

#include "solvers/geometry/vec2.h"

namespace biritz {

using Point = std::vector<double>;

struct Box {
  Point min;
  Point max;
};

struct Ball {
  Point center;
  double radius = 0;
};

/// Its axes lie along x and y.
struct Ellipse {
  Vec2 center;
  Vec2 radii;
};

/// The vertices run in either direction, and the first is not repeated.
struct Polygon {
  std::vector<Vec2> vertices;
};

using Shape = std::variant<Box, Ball, Ellipse, Polygon>;

int dimension_of(const Shape& shape);
Box bounds_of(const Shape& shape);

}  // namespace biritz
