#include "solvers/fundamental/boundary/conditions.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solvers/fundamental/cases/joint_evaluation.h"

namespace biritz::fundamental {

double row_weight(const Operator& equation, double length, int order) {
  return std::pow(length, order + 0.5 - equation.power);
}

std::vector<Row> boundary_rows(const Operator& equation, const Support& support,
                               const BoundaryPoint& point, const EdgeData& data, double scale,
                               std::span<const Position> tangents) {
  const int dimension = equation.dimension;

  const Jet value = along(dimension, {});
  const Jet slope = along(dimension, {point.normal});
  std::vector<Row> rows;
  const auto add = [&](const Jet& weights, double target, double factor) {
    rows.push_back({factor * weights, factor * target});
  };
  const auto weight = [&](double length, int order) { return row_weight(equation, length, order); };
  if (support.fixes_value) {
    add(value, data.value, weight(kLongestScale, 0));
    for (const Position& t : tangents) {
      add(along(dimension, {t}),
          std::inner_product(t.begin(), t.end(), data.value_gradient.begin(), 0.0),
          weight(scale, 1));
    }
  } else {
    // A stiff spring turns the row into one for the value, and so its weight must turn too.
    const int order = equation.order() - 1;
    const double factor =
        weight(scale, order) / (1 + std::abs(data.stiffness) * std::pow(scale, order));
    add(data.operators[0] + data.stiffness * value, data.force, factor);
    rows.back().per_force = factor;
  }
  if (support.fixes_slope) {
    add(slope, data.slope, weight(scale, 1));
  } else if (equation.bends()) {
    add(data.operators[1] + data.rotational_stiffness * slope, data.bend,
        weight(scale, 2) / (1 + data.rotational_stiffness * scale));
  }
  return rows;
}

void Stencil::add(int dimension, const Position& point, int row, const Jet& weights) {
  if (points.empty() || points.back() != point) points.push_back(point);
  entries.push_back({static_cast<int>(points.size()) - 1, row, weights});
  order = std::max(order, order_of(dimension, weights));
}

int Conditions::new_row(double target) {
  targets.push_back(target);
  return rows() - 1;
}

void Conditions::add(const Position& point, int row, const Jet& weights) {
  on_homogeneous.add(dimension, point, row, weights);
  on_loaded.add(dimension, point, row, weights);
}

void Conditions::add_rows(const Position& point, double weight, const std::vector<Row>& rows) {
  for (const Row& row : rows) {
    const int index = new_row(weight * row.target);
    add(point, index, weight * row.weights);
    if (row.per_force != 0) edge_forces.push_back({point, index, weight * row.per_force});
  }
}

void Conditions::add_springs(std::span<const double> forces, std::span<double> sides) const {
  for (const auto& [row, unknown, weight] : on_reactions) sides[row] += weight * forces[unknown];
}

std::vector<double> Conditions::apply(const Expansion& expansion) const {
  return std::move(apply_to_each({&expansion, 1})[0]);
}

std::vector<std::vector<double>> Conditions::apply_to_each(
    std::span<const Expansion> expansions) const {
  std::vector sides(expansions.size(), std::vector<double>(targets.size()));
  for (const bool homogeneous : {true, false}) {
    const Stencil& stencil = homogeneous ? on_homogeneous : on_loaded;
    std::vector<JetRequest> requests;
    for (Expansion terms : expansions) {
      std::erase_if(terms, [&](const auto& term) { return term->is_homogeneous() != homogeneous; });
      requests.push_back({std::move(terms), stencil.points});
    }
    const std::vector<std::vector<Jet>> jets = evaluate_jointly(requests, stencil.order);
    for (std::size_t i = 0; i < sides.size(); ++i) {
      for (const Stencil::Entry& entry : stencil.entries)
        sides[i][entry.row] += dot(entry.weights, jets[i][entry.point]);
    }
  }
  return sides;
}

}  // namespace biritz::fundamental
