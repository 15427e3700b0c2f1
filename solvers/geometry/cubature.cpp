#include "solvers/geometry/cubature.h"

#include <algorithm>
#include <cmath>

#include "engine/evaluator.h"
#include "engine/graph/node.h"
#include "solvers/geometry/quadrature.h"
#include "solvers/geometry/sampler.h"

namespace biritz {
namespace {

/// The product of one rule with itself, on the unit cube.
Cubature on_unit_cube(const std::vector<Node1d>& rule, int dimension) {
  Cubature product{.weights = {1}};
  for (int axis = 0; axis < dimension; ++axis) {
    Cubature wider;
    auto point = product.points.begin();
    for (const double weight : product.weights) {
      for (const Node1d& node : rule) {
        wider.points.insert(wider.points.end(), point, point + axis);
        wider.points.push_back(node.at);
        wider.weights.push_back(weight * node.weight);
      }
      point += axis;
    }
    product = std::move(wider);
  }
  return product;
}

}  // namespace

Cubature cubature(const Domain& domain, int count) {
  const int dimension = domain.dimension();
  const Sampler sampler = interior_sampler(domain);
  if (dimension > 3 || !domain.holes().empty() || std::holds_alternative<Polygon>(domain.outer())) {
    return {sample(sampler.points(count).spread_evenly(), coordinates(dimension), 0),
            std::vector<double>(count, 1.0 / count)};
  }
  // These samplers map the unit cube of their random numbers smoothly onto the domain.
  const auto along_axis = static_cast<int>(std::ceil(std::pow(count, 1.0 / dimension)));
  const int pieces = (along_axis - 1) / kMostGaussPoints + 1;
  std::vector<double> breaks;
  breaks.reserve(pieces + 1);
  for (int i = 0; i <= pieces; ++i) breaks.push_back(static_cast<double>(i) / pieces);
  Cubature rule = on_unit_cube(composite_gauss(breaks, along_axis / pieces), dimension);
  const ExprVector position = rewrite(sampler.position, [](const Expr& e) -> std::optional<Expr> {
    if (e.node().op != Op::uniform) return std::nullopt;
    return coordinate(e.node().index);
  });
  rule.points = Evaluator(position, dimension)(rule.points, 1);
  return rule;
}

}  // namespace biritz
