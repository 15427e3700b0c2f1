#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "solvers/geometry/vec2.h"

namespace biritz {

using Point = std::vector<double>;

/// "x", "y", "z", then "x4", "x5", …
std::string axis_name(int axis);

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
double longest_side(const Box& box);

/// The distance to a box's or a ball's surface, negative inside.
double signed_distance(const Shape& box_or_ball, std::span<const double> point);

/// Positive if the vertices run anticlockwise.
double signed_area(const Polygon& polygon);
/// Wider than a double, as a volume in 100 dimensions is a length to the power of 100.
long double volume_of(const Shape& shape);
/// The measure of each smooth face, in the order of `Part::face`.
std::vector<long double> face_measures(const Shape& shape);

}  // namespace biritz
