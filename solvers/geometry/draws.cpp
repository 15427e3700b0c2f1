#include "solvers/geometry/draws.h"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <utility>

namespace biritz {
namespace {

/// A point on the circle of this radius, at a random angle.
ExprVector on_circle(const Expr& radius, int random_number) {
  const Expr angle = 2 * std::numbers::pi * uniform(random_number);
  return {radius * cos(angle), radius * sin(angle)};
}

}  // namespace

Expr weighted_index(std::vector<double> weights) {
  if (weights.size() == 1) return 0.0;
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  const double total = weights.back();
  for (double& weight : weights) weight /= total;
  return search(std::move(weights), uniform(0));
}

Expr entry_of(std::vector<double> values, const Expr& index) {
  if (std::ranges::count(values, values.front()) == std::ssize(values)) return values.front();
  return lookup(std::move(values), index);
}

ExprVector random_direction(int dimension) {
  if (dimension == 2) return on_circle(1.0, 1);
  if (dimension == 3) {
    // Archimedes: the height on a sphere is uniform.
    const Expr height = 2 * uniform(2) - 1;
    ExprVector direction = on_circle(sqrt(1 - square(height)), 1);
    direction.push_back(height);
    return direction;
  }
  // Normal numbers, two at a time by the Box-Muller rule, have no preferred direction.
  ExprVector direction;
  for (int axis = 0; axis < dimension; axis += 2) {
    const ExprVector pair = on_circle(sqrt(-log(uniform(axis + 2))), axis + 1);
    direction.insert(direction.end(), pair.begin(), pair.end());
  }
  direction.resize(dimension);
  const Expr scale = 1 / sqrt(squared_norm(direction));
  for (Expr& component : direction) component = scale * component;
  return direction;
}

}  // namespace biritz
