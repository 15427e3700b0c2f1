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

/// The vertices run in either direction, and the first is not repeated. A side leaves each.
struct Polygon {
  std::vector<Vec2> vertices;
  /// By side, the angle through which it turns to the left. Empty if none is an arc.
  std::vector<double> turns = {};
  /// By side, the number of the user's edge that it is a part of. Empty for 1, 2, 3, …
  std::vector<int> numbers = {};
  /// How far the user's own vertices may lie from the sides.
  double slack = 0;
};

/// All that is measured of a shape in the plane comes from its `curves_of`.
using Shape = std::variant<Box, Ball, Ellipse, Polygon>;

int dimension_of(const Shape& shape);
Box bounds_of(const Shape& shape);
double longest_side(const Box& box);

/// The distance to a box's or a ball's surface, negative inside.
double signed_distance(const Shape& box_or_ball, std::span<const double> point);

/// Wider than a double, as a volume in 100 dimensions is a length to the power of 100.
long double volume_of(const Shape& shape);
/// The measure of each smooth face, in the order of `Part::face`.
std::vector<long double> face_measures(const Shape& shape);

}  // namespace biritz
