#include "solvers/geometry/shape.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "solvers/geometry/curve.h"

namespace biritz {
namespace {

constexpr double kNoBound = std::numeric_limits<double>::infinity();

Box polygon_bounds(const Polygon& polygon) {
  Box box{{kNoBound, kNoBound}, {-kNoBound, -kNoBound}};
  for (const Vec2 vertex : polygon.vertices) {
    box.min[0] = std::min(box.min[0], vertex.x);
    box.min[1] = std::min(box.min[1], vertex.y);
    box.max[0] = std::max(box.max[0], vertex.x);
    box.max[1] = std::max(box.max[1], vertex.y);
  }
  return box;
}

double box_distance(const Box& box, std::span<const double> point) {
  double deepest = -kNoBound;
  double squared_excess = 0;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    const double excess = std::max(box.min[axis] - point[axis], point[axis] - box.max[axis]);
    deepest = std::max(deepest, excess);
    if (excess > 0) squared_excess += excess * excess;
  }
  return deepest > 0 ? std::sqrt(squared_excess) : deepest;
}

}  // namespace

std::string axis_name(int axis) {
  return axis < 3 ? std::string(1, "xyz"[axis]) : 'x' + std::to_string(axis + 1);
}

int dimension_of(const Shape& shape) {
  if (const auto* box = std::get_if<Box>(&shape)) return static_cast<int>(box->min.size());
  if (const auto* ball = std::get_if<Ball>(&shape)) return static_cast<int>(ball->center.size());
  return 2;
}

Box bounds_of(const Shape& shape) {
  if (const auto* ball = std::get_if<Ball>(&shape)) {
    Box box{ball->center, ball->center};
    for (double& low : box.min) low -= ball->radius;
    for (double& high : box.max) high += ball->radius;
    return box;
  }
  if (const auto* ellipse = std::get_if<Ellipse>(&shape)) {
    const Vec2 low = ellipse->center - ellipse->radii;
    const Vec2 high = ellipse->center + ellipse->radii;
    return {{low.x, low.y}, {high.x, high.y}};
  }
  if (const auto* polygon = std::get_if<Polygon>(&shape)) return polygon_bounds(*polygon);
  return std::get<Box>(shape);
}

double longest_side(const Box& box) {
  double longest = 0;
  for (std::size_t axis = 0; axis < box.min.size(); ++axis) {
    longest = std::max(longest, box.max[axis] - box.min[axis]);
  }
  return longest;
}

double signed_distance(const Shape& box_or_ball, std::span<const double> point) {
  if (const auto* box = std::get_if<Box>(&box_or_ball)) return box_distance(*box, point);
  const auto& ball = std::get<Ball>(box_or_ball);
  double squared = 0;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    const double offset = point[axis] - ball.center[axis];
    squared += offset * offset;
  }
  return std::sqrt(squared) - ball.radius;
}

double signed_area(const Polygon& polygon) {
  // A fan from the first vertex loses no digits far from the origin.
  const std::vector<Vec2>& vertices = polygon.vertices;
  double twice = 0;
  for (std::size_t i = 2; i < vertices.size(); ++i) {
    twice += cross(vertices[i - 1] - vertices[0], vertices[i] - vertices[0]);
  }
  return twice / 2;
}

long double volume_of(const Shape& shape) {
  constexpr long double kHalfTurn = std::numbers::pi_v<long double>;
  if (const auto* ball = std::get_if<Ball>(&shape)) {
    const long double half = dimension_of(shape) / 2.0L;
    return std::pow(kHalfTurn * ball->radius * ball->radius, half) / std::tgamma(half + 1);
  }
  if (const auto* ellipse = std::get_if<Ellipse>(&shape)) {
    return kHalfTurn * ellipse->radii.x * ellipse->radii.y;
  }
  if (const auto* polygon = std::get_if<Polygon>(&shape)) return std::abs(signed_area(*polygon));
  const auto& box = std::get<Box>(shape);
  long double volume = 1;
  for (std::size_t axis = 0; axis < box.min.size(); ++axis) volume *= box.max[axis] - box.min[axis];
  return volume;
}

std::vector<long double> face_measures(const Shape& shape) {
  if (const auto* ball = std::get_if<Ball>(&shape)) {
    return {volume_of(shape) * dimension_of(shape) / ball->radius};
  }
  if (const auto* ellipse = std::get_if<Ellipse>(&shape)) {
    return {Curve{Oval{ellipse->center, ellipse->radii}}.length()};
  }
  std::vector<long double> measures;
  if (const auto* polygon = std::get_if<Polygon>(&shape)) {
    const std::vector<Vec2>& vertices = polygon->vertices;
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      measures.push_back(norm(vertices[(i + 1) % vertices.size()] - vertices[i]));
    }
    return measures;
  }
  const auto& box = std::get<Box>(shape);
  const long double volume = volume_of(shape);
  for (std::size_t axis = 0; axis < box.min.size(); ++axis) {
    measures.insert(measures.end(), 2, volume / (box.max[axis] - box.min[axis]));
  }
  return measures;
}

}  // namespace biritz
