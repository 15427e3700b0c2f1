#include "solvers/geometry/shape.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "solvers/geometry/curve_tree.h"
#include "solvers/geometry/shape_loop.h"

namespace biritz {
namespace {

constexpr double kNoBound = std::numeric_limits<double>::infinity();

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
  if (const auto* box = std::get_if<Box>(&shape)) return *box;
  const auto [low, high] = extent_of(curves_of(shape));
  return {{low.x, low.y}, {high.x, high.y}};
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

long double volume_of(const Shape& shape) {
  constexpr long double kHalfTurn = std::numbers::pi_v<long double>;
  if (const auto* ball = std::get_if<Ball>(&shape)) {
    const long double half = dimension_of(shape) / 2.0L;
    return std::pow(kHalfTurn * ball->radius * ball->radius, half) / std::tgamma(half + 1);
  }
  if (!std::holds_alternative<Box>(shape)) return std::abs(area_of(curves_of(shape)));
  const auto& box = std::get<Box>(shape);
  long double volume = 1;
  for (std::size_t axis = 0; axis < box.min.size(); ++axis) volume *= box.max[axis] - box.min[axis];
  return volume;
}

std::vector<long double> face_measures(const Shape& shape) {
  if (const auto* ball = std::get_if<Ball>(&shape)) {
    return {volume_of(shape) * dimension_of(shape) / ball->radius};
  }
  std::vector<long double> measures;
  if (!std::holds_alternative<Box>(shape)) {
    for (const Curve& curve : curves_of(shape)) measures.push_back(curve.length());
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
