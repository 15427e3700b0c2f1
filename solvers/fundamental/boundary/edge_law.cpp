#include "solvers/fundamental/boundary/edge_law.h"

#include <algorithm>
#include <cmath>

#include "engine/graph/calculus.h"
#include "engine/graph/node.h"
#include "engine/graph/symbols.h"
#include "solvers/problem/pde.h"

namespace biritz::fundamental {
namespace {

/// Formulas on the boundary read the user's point, then the normal, and then the curvature.
constexpr int kFirstOfNormal = 3;
constexpr int kCurvature = 6;
constexpr int kEdgeInputs = 7;

Expr on_edge(const Expr& formula, int dimension, double length) {
  ExprVector normal(dimension);
  for (int axis = 0; axis < dimension; ++axis) normal[axis] = coordinate(kFirstOfNormal + axis);
  return with_normal(formula, normal, coordinate(kCurvature) / length);
}

std::vector<double> inputs_at(std::span<const BoundaryPoint> points) {
  std::vector<double> inputs;
  for (const BoundaryPoint& point : points) {
    inputs.insert(inputs.end(), point.user.begin(), point.user.end());
    inputs.insert(inputs.end(), point.normal.begin(), point.normal.end());
    inputs.push_back(point.curvature);
  }
  return inputs;
}

/// The gradient along the boundary of the first of `outputs`, in units of `length`. It serves where
/// the formula for the gradient fails, as that of sqrt(y) does all along y = 0.
Position gradient_by_differences(const Evaluator& outputs, const BoundaryPoint& point,
                                 double length) {
  constexpr double kStep = 1e-8;
  const auto value_at = [&](int axis, double step) {
    BoundaryPoint moved = point;
    for (int i = 0; i < 3; ++i) {
      moved.user[i] += step * length * ((i == axis ? 1 : 0) - point.normal[axis] * point.normal[i]);
    }
    return outputs(inputs_at({&moved, 1}), 1)[0];
  };
  const double value = value_at(0, 0);
  Position gradient{};
  for (int axis = 0; axis < 3; ++axis) {
    const double ahead = value_at(axis, kStep) - value;
    const double behind = value - value_at(axis, -kStep);
    // The other step may have crossed a singular point, or left the formula's domain.
    gradient[axis] =
        (std::abs(ahead) < std::abs(behind) || std::isnan(behind) ? ahead : behind) / kStep;
  }
  return gradient;
}

/// The factor of one partial derivative in a product of Laplacians.
double factor_in(std::span<const std::vector<double>> laplacians, const Powers& partial) {
  if (laplacians.empty()) return partial == Powers{} ? 1 : 0;
  double factor = 0;
  for (std::size_t axis = 0; axis < laplacians.front().size(); ++axis) {
    Powers rest = partial;
    rest[axis] -= 2;
    factor += laplacians.front()[axis] * factor_in(laplacians.subspan(1), rest);
  }
  return factor;
}

/// The quantity is linear, so a partial derivative's weight is its value where that one alone is 1.
ExprVector weights_in(const std::function<Expr(const Expr&)>& quantity, int dimension) {
  const Expr general = on_edge(quantity(symbol("u", {0, 1, 2})), dimension, 1);
  ExprVector weights;
  for (const Powers& powers : jet_layout(dimension)) {
    const auto in_place_of = [&](const Expr& leaf) -> std::optional<Expr> {
      if (leaf.node().op != Op::symbol) return std::nullopt;
      Powers rest = powers;
      for (const int axis : leaf.node().derivative.axes) --rest[axis];
      return factor_in(leaf.node().derivative.laplacians, rest);
    };
    weights.push_back(rewrite({general}, in_place_of).front());
  }
  return weights;
}

EdgeOperator operator_of(Trace trace, const Plate& plate, int dimension) {
  return {[&](const Expr& u) { return trace_of(trace, u, plate, dimension); }, dimension};
}

}  // namespace

EdgeOperator::EdgeOperator(const std::function<Expr(const Expr&)>& quantity, int dimension)
    : size_(jet_layout(dimension).size()), weights_(weights_in(quantity, dimension), kEdgeInputs) {}

std::vector<Jet> EdgeOperator::at(std::span<const BoundaryPoint> points) const {
  const std::vector<double> weights = weights_(inputs_at(points), 1);
  std::vector<Jet> jets(points.size());
  for (std::size_t i = 0; i < jets.size(); ++i)
    std::copy_n(&weights[i * size_], size_, jets[i].begin());
  return jets;
}

PlateOperators::PlateOperators(double poisson_ratio, int dimension)
    : moment(operator_of(Trace::moment, {.poisson_ratio = poisson_ratio}, dimension)),
      shear(operator_of(Trace::shear, {.poisson_ratio = poisson_ratio}, dimension)),
      twist(
          [&](const Expr& u) {
            return dimension == 1 ? 0.0 : twisting_moment(u, {.poisson_ratio = poisson_ratio});
          },
          dimension) {}

EdgeLaw::EdgeLaw(const BoundaryCondition& given, const Plate& plate, const Operator& equation,
                 double length)
    : length_(length) {
  const int dimension = equation.dimension;
  std::array<Expr, 2> fixed;
  std::array<Expr, 2> natural;
  std::array<Expr, 2> springs;
  for (const BoundaryEquation& condition : given.equations) {
    if (condition.trace == Trace::value || (condition.trace == Trace::slope && equation.bends())) {
      const int order = condition.trace == Trace::value ? 0 : 1;
      (order == 0 ? support.fixes_value : support.fixes_slope) = true;
      fixed[order] = std::pow(length, order) * on_edge(condition.datum, dimension, length);
      continue;
    }
    // Its order and its sign are those of its highest derivative along the normal.
    const EdgeOperator trace = operator_of(condition.trace, plate, dimension);
    const Jet across = trace.at(BoundaryPoint{.normal = {1, 0, 0}});
    const int order = order_of(dimension, across);
    const double leading = across[jet_layout(dimension, order - 1).size()];
    const int pair = equation.order() - 1 - order;
    // In Green's identity the third derivative has a minus sign.
    const double factor = (order == 3 ? -1 : 1) / leading;
    natural[pair] = factor * std::pow(length, order) * on_edge(condition.datum, dimension, length);
    springs[pair] = std::abs(factor) * std::pow(length, order - pair) * condition.spring;
    naturals_.push_back({pair, factor, trace});
    if (dimension == 2)
      support.operators[pair] = factor * trace.at(BoundaryPoint{.normal = {0, 1, 0}});
  }
  formulas = {fixed[0], fixed[1], natural[1], natural[0], springs[0], springs[1]};
  has_data = !std::ranges::all_of(std::span(formulas).first(4), &Expr::is_zero);
  has_springs = !std::ranges::all_of(springs, &Expr::is_zero);
  if (!has_data && !has_springs) return;
  ExprVector outputs = formulas;
  for (const Expr& partial : gradient(fixed[0], 3)) outputs.push_back(length * partial);
  evaluator_.emplace(outputs, kEdgeInputs);
}

std::vector<EdgeData> EdgeLaw::data_at(std::span<const BoundaryPoint> points) const {
  std::vector<EdgeData> data(points.size());
  if (evaluator_) {
    const std::vector<double> outputs = (*evaluator_)(inputs_at(points), 1);
    for (std::size_t i = 0; i < data.size(); ++i) {
      const double* row = &outputs[i * outputs.size() / data.size()];
      data[i] = {row[0], row[1], row[2], row[3], row[4], row[5], {row[6], row[7], row[8]}};
      if (!std::isfinite(row[6] + row[7] + row[8]))
        data[i].value_gradient = gradient_by_differences(*evaluator_, points[i], length_);
    }
  }
  for (const auto& [pair, factor, trace] : naturals_) {
    const std::vector<Jet> weights = trace.at(points);
    for (std::size_t i = 0; i < data.size(); ++i) data[i].operators[pair] = factor * weights[i];
  }
  return data;
}

}  // namespace biritz::fundamental
