#include "apps/output/fields.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/error.h"
#include "engine/evaluator.h"
#include "solvers/formula/spelling.h"

namespace biritz::app {
namespace {

/// In the order of `Field`.
const std::vector<std::string> kFieldNames{"u",       "gradient", "laplacian", "hessian",
                                           "moments", "shear",    "stress",    "error"};

/// Empty if the problem has the field.
std::string_view why_missing(Field field, const Problem& problem) {
  const bool of_plate = field == Field::moments || field == Field::shear || field == Field::stress;
  if (of_plate && problem.equation.kind != EquationKind::plate) return "only a plate has it";
  if (field == Field::stress && !problem.equation.plate.thickness) {
    return "the plate has no thickness";
  }
  if (field == Field::error && !problem.exact) return "the problem has no exact solution";
  return {};
}

/// Entry `index` of each row of a row-major table.
std::vector<double> strided(const std::vector<double>& table, std::size_t width,
                            std::size_t index) {
  std::vector<double> values(table.size() / width);
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = table[row * width + index];
  return values;
}

void add_derivatives(Columns& columns, const Derivatives& derivatives, const Fields& fields,
                     int dimension) {
  if (fields.contains(Field::u)) columns.push_back({"u", derivatives.value});
  for (int i = 0; i < dimension && fields.contains(Field::gradient); ++i) {
    columns.push_back({"u_" + axis_name(i), strided(derivatives.gradient, dimension, i)});
  }
  if (fields.contains(Field::laplacian)) columns.push_back({"laplacian", derivatives.laplacian});
  for (int i = 0; i < dimension && fields.contains(Field::hessian); ++i) {
    for (int j = i; j < dimension; ++j) {
      columns.push_back({"u_" + axis_name(i) + axis_name(j),
                         strided(derivatives.hessian, dimension * dimension, i * dimension + j)});
    }
  }
}

void add_error(Columns& columns, const Problem& problem, std::vector<double> u,
               std::span<const double> points, int threads) {
  std::vector<double> exact = Evaluator({*problem.exact}, problem.dimension())(points, threads);
  std::ranges::transform(u, exact, u.begin(), std::minus());
  columns.push_back({"exact", std::move(exact)});
  columns.push_back({"error", std::move(u)});
}

}  // namespace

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

Fields available_fields(Fields wanted, const Problem& problem) {
  std::erase_if(wanted, [&](Field field) { return !why_missing(field, problem).empty(); });
  return wanted;
}

Columns evaluate_fields(const Problem& problem, const Solution& solution, const Fields& fields,
                        std::span<const double> points, int threads) {
  const DerivativeRequest request{.gradient = fields.contains(Field::gradient),
                                  .laplacian = fields.contains(Field::laplacian),
                                  .hessian = fields.contains(Field::hessian)};
  const Derivatives derivatives = solution.evaluate(points, request, threads);
  Columns columns;
  add_derivatives(columns, derivatives, fields, problem.dimension());
  if (fields.contains(Field::error))
    add_error(columns, problem, derivatives.value, points, threads);
  return columns;
}

const Column* find_column(const Columns& columns, std::string_view name) {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

}  // namespace biritz::app
