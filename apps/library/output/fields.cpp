#include "apps/library/output/fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "engine/error.h"
#include "engine/evaluator.h"
#include "solvers/formula/spelling.h"

namespace biritz::app {
namespace {

constexpr std::size_t kNumbersInBatch = 1 << 16;

/// In the order of `Field`.
const std::vector<std::string> kFieldNames{"u",       "gradient", "laplacian", "hessian",
                                           "moments", "shear",    "stress",    "error"};

struct ForceColumn {
  Field field;
  const char* name;
  double PlateForces::* member;
  int least_dimension;
};

constexpr std::array kForceColumns{
    ForceColumn{Field::moments, "mx", &PlateForces::mx, 1},
    ForceColumn{Field::moments, "my", &PlateForces::my, 2},
    ForceColumn{Field::moments, "mxy", &PlateForces::mxy, 2},
    ForceColumn{Field::shear, "qx", &PlateForces::qx, 1},
    ForceColumn{Field::shear, "qy", &PlateForces::qy, 2},
    ForceColumn{Field::stress, "stress", &PlateForces::stress, 1},
};

bool is_of_plate(Field field) {
  return std::ranges::count(kForceColumns, field, &ForceColumn::field) > 0;
}

/// Empty if the problem has the field.
std::string_view why_missing(Field field, const Problem& problem) {
  if (is_of_plate(field) && !problem.is_plate()) return "only a plate has it";
  if (field == Field::stress && !problem.equation.plate.section_modulus) {
    return problem.dimension() == 1
               ? R"(the beam has no section. Give its "width" and "thickness", or its "section_modulus")"
               : "the plate has no thickness";
  }
  if (field == Field::error && !problem.compared_formula()) {
    return "the problem has no exact solution, and no formula as its reference";
  }
  return {};
}

/// Entry `index` of each row of a row-major table.
std::vector<double> strided(const std::vector<double>& table, std::size_t width,
                            std::size_t index) {
  std::vector<double> values(table.size() / width);
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = table[row * width + index];
  return values;
}

/// A column of derivatives of this order, less what a plate's `forces` show to be unconverged.
Column checked(std::string name, std::vector<double> values, int order,
               const std::vector<PlateForces>& forces) {
  Column column{std::move(name), std::move(values), {}, order};
  for (std::size_t i = 0; i < forces.size(); ++i) {
    if (!forces[i].has_converged(order))
      column.unconverged.emplace(i, std::exchange(column.values[i], NAN));
  }
  return column;
}

void add_derivatives(Columns& columns, const Derivatives& derivatives,
                     const std::vector<PlateForces>& forces, const Fields& fields, int dimension) {
  if (fields.contains(Field::u)) columns.push_back({"u", derivatives.value});
  for (int i = 0; i < dimension && fields.contains(Field::gradient); ++i) {
    columns.push_back(
        checked("u_" + axis_name(i), strided(derivatives.gradient, dimension, i), 1, forces));
  }
  if (fields.contains(Field::laplacian)) {
    columns.push_back(checked("laplacian", derivatives.laplacian, 2, forces));
  }
  for (int i = 0; i < dimension && fields.contains(Field::hessian); ++i) {
    for (int j = i; j < dimension; ++j) {
      columns.push_back(checked(
          "u_" + axis_name(i) + axis_name(j),
          strided(derivatives.hessian, dimension * dimension, i * dimension + j), 2, forces));
    }
  }
}

std::vector<double> gather(const std::vector<PlateForces>& forces, double PlateForces::* member) {
  std::vector<double> values(forces.size());
  std::ranges::transform(forces, values.begin(), member);
  return values;
}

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

void add_forces(Columns& columns, const std::vector<PlateForces>& forces, const Fields& fields,
                int dimension) {
  for (const ForceColumn& column : kForceColumns) {
    if (!fields.contains(column.field) || dimension < column.least_dimension) continue;
    const int order = column.field == Field::shear ? 3 : 2;
    columns.push_back(checked(column.name, gather(forces, column.member), order, forces));
  }
}

void add_error(Columns& columns, const Problem& problem, std::vector<double> u,
               std::span<const double> points, int threads) {
  std::vector<double> exact =
      Evaluator({*problem.compared_formula()}, problem.dimension())(points, threads);
  std::ranges::transform(u, exact, u.begin(), std::minus());
  columns.push_back({problem.exact ? "exact" : "reference", std::move(exact)});
  columns.push_back({"error", std::move(u)});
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

std::vector<double> Column::rough_values() const {
  std::vector<double> all = values;
  for (const auto& [index, value] : unconverged) all[index] = value;
  return all;
}

Fields parse_fields(const std::vector<std::string>& names, const Problem& problem) {
  Fields fields;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(kFieldNames, folded(name));
    if (found == kFieldNames.end()) {
      throw InputError("--fields: " + unknown_name("field", name, kFieldNames));
    }
    const auto field = static_cast<Field>(found - kFieldNames.begin());
    if (const std::string_view cause = why_missing(field, problem); !cause.empty()) {
      throw InputError(fmt::format("--fields: this model has no '{}': {}", name, cause));
    }
    fields.insert(field);
  }
  return fields;
}

const Column* find_column(const Columns& columns, std::string_view name) {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

FieldEvaluator::FieldEvaluator(const Problem& problem, const Solution& solution, Fields wanted)
    : problem_(&problem), solution_(&solution), fields_(std::move(wanted)) {
  std::erase_if(fields_, [&](Field field) { return !why_missing(field, problem).empty(); });
  needs_forces_ =
      problem.is_plate() && std::ranges::any_of(fields_, [](Field field) {
        return is_of_plate(field) || field == Field::laplacian || field == Field::hessian;
      });
  if (needs_forces_) checks_ = force_checks(solution);
  needs_corners_ = !problem.is_plate() &&
                   (fields_.contains(Field::gradient) || fields_.contains(Field::laplacian) ||
                    fields_.contains(Field::hessian));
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
  const DerivativeRequest request{.gradient = fields_.contains(Field::gradient),
                                  .laplacian = fields_.contains(Field::laplacian),
                                  .hessian = fields_.contains(Field::hessian)};
  std::vector<PlateForces> forces;
  if (needs_forces_) forces = plate_forces(*solution_, checks_, points, threads);
  // The forces come with u, which then needs no pass of its own.
  const bool needs_pass =
      !needs_forces_ || request.gradient || request.laplacian || request.hessian;
  Derivatives derivatives = needs_pass ? solution_->evaluate(points, request, threads)
                                       : Derivatives{.value = gather(forces, &PlateForces::u)};
  follow_moments(derivatives.laplacian, forces);
  follow_moments(derivatives.hessian, forces);

  Columns columns;
  add_derivatives(columns, derivatives, forces, fields_, problem_->dimension());
  if (needs_corners_) withhold_at_corners(columns, points);
  add_forces(columns, forces, fields_, problem_->dimension());
  if (fields_.contains(Field::error))
    add_error(columns, *problem_, derivatives.value, points, threads);
  return columns;
}

Samples FieldEvaluator::sample(std::span<const double> points) const {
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

}  // namespace biritz::app
