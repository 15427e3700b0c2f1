#include "solvers/fields/field_evaluator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/evaluator.h"
#include "solvers/formula/spelling.h"

namespace biritz {
namespace {

constexpr std::size_t kNumbersInBatch = 1 << 16;

/// Where the moments are unbounded or vanish, so do the second derivatives, which have a row for
/// each point.
void follow_moments(std::vector<double>& second_derivatives,
                    const std::vector<PlateForces>& forces) {
  for (std::size_t i = 0; i < forces.size(); ++i) {
    if (forces[i].moment() > 0) continue;
    const std::size_t width = second_derivatives.size() / forces.size();
    std::fill_n(second_derivatives.begin() + i * width, width, forces[i].moment());
  }
}

/// Gives each of `values` to the next point that is inside, and NaN to the others.
std::vector<double> spread(const std::vector<double>& values, const std::vector<bool>& inside) {
  std::vector<double> all(inside.size(), NAN);
  auto next = values.begin();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (inside[i]) all[i] = *next++;
  }
  return all;
}

}  // namespace

FieldEvaluator::FieldEvaluator(const Problem& problem, const Solution& solution,
                               const std::vector<std::string>& wanted)
    : problem_(&problem), solution_(&solution) {
  int order = 0;
  for (const OutputField& field : output_fields()) {
    if (std::ranges::count(wanted, folded(field.name), folded) == 0 ||
        !field.why_missing(problem).empty())
      continue;
    fields_.push_back(&field);
    order = std::max(order, field.order);
    if (field.needs != nullptr) request_.*field.needs = true;
  }
  needs_forces_ = problem.is_plate() && order >= 2;
  needs_corners_ = !problem.is_plate() && order >= 1;
  if (needs_forces_) checks_ = force_checks(solution);
  if (needs_corners_) singularities_ = find_singularities(solution);
}

/// Where the solution cannot tell which corners are singular, each is taken to be as singular as
/// finite energy lets it, and its derivatives count as not converged.
void FieldEvaluator::withhold_at_corners(Columns& columns, std::span<const double> points) const {
  const Domain& domain = problem_->domain;
  const Equation& equation = problem_->equation;
  const std::size_t dimension = domain.dimension();
  const double tolerance = domain.boundary_tolerance();
  for (std::size_t i = 0; i < points.size() / dimension; ++i) {
    const auto point = points.subspan(i * dimension, dimension);
    std::optional<int> order;
    if (singularities_) {
      for (const Singularity& place : *singularities_) {
        if (norm({point[0] - place.at[0], point[1] - place.at[1]}) <= tolerance)
          order = place.order;
      }
    } else if (const Joint joint = domain.joint_at(point); joint != Joint::none) {
      order = equation.order + (joint == Joint::convex ? 1 : 0);
    }
    for (Column& column : columns) {
      if (!order || column.order < *order) continue;
      if (equation.order == 1 && column.name == "laplacian") {
        column.values[i] = -Evaluator({equation.source}, domain.dimension())(point, 1)[0];
      } else if (const double rough = std::exchange(column.values[i], NAN); !singularities_) {
        column.unconverged.emplace(i, rough);
      }
    }
  }
}

Columns FieldEvaluator::operator()(std::span<const double> points, int threads) const {
  PointValues at{*problem_, points, threads};
  if (needs_forces_) at.forces = plate_forces(*solution_, checks_, points, threads);
  // The forces come with u, which then needs no pass of its own.
  if (!needs_forces_ || request_.gradient || request_.laplacian || request_.hessian) {
    at.derivatives = solution_->evaluate(points, request_, threads);
  } else {
    for (const PlateForces& forces : at.forces) at.derivatives.value.push_back(forces.u);
  }
  follow_moments(at.derivatives.laplacian, at.forces);
  follow_moments(at.derivatives.hessian, at.forces);

  Columns columns;
  for (const OutputField* field : fields_) {
    for (Column& column : field->columns(at)) {
      if (column.name.empty()) column.name = field->column;
      column.order = field->order;
      for (std::size_t i = 0; i < at.forces.size(); ++i) {
        if (!at.forces[i].has_converged(column.order))
          column.unconverged.emplace(i, std::exchange(column.values[i], NAN));
      }
      columns.push_back(std::move(column));
    }
  }
  if (needs_corners_) withhold_at_corners(columns, points);
  return columns;
}

SampledFields FieldEvaluator::sample(std::span<const double> points) const {
  const Domain& domain = problem_->domain;
  const std::size_t dimension = domain.dimension();
  const double tolerance = domain.boundary_tolerance();
  std::vector<bool> inside(points.size() / dimension);
  std::vector<double> kept;
  kept.reserve(points.size());
  for (std::size_t i = 0; i < inside.size(); ++i) {
    const auto point = points.subspan(i * dimension, dimension);
    inside[i] = domain.contains(point, tolerance);
    if (inside[i]) kept.insert(kept.end(), point.begin(), point.end());
  }
  Columns columns = (*this)(kept, 1);
  std::map<std::size_t, double> unconverged;
  for (Column& column : columns) {
    column.values = spread(column.values, inside);
    unconverged.merge(std::exchange(column.unconverged, {}));
  }
  return {std::move(inside), std::move(columns), unconverged.size()};
}

std::size_t FieldEvaluator::batch_size() const {
  return 1 + kNumbersInBatch / (problem_->dimension() + (*this)({}, 1).size());
}

}  // namespace biritz
