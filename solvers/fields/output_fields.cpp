#include "solvers/fields/output_fields.h"

#include <algorithm>
#include <array>

#include "engine/evaluator.h"
#include "solvers/fields/design_moments.h"
#include "solvers/formula/spelling.h"

namespace biritz {
namespace {

std::string_view never_missing(const Problem& /*problem*/) { return {}; }

template <int kLeastDimension>
std::string_view unless_plate(const Problem& problem) {
  return problem.is_plate() && problem.dimension() >= kLeastDimension ? "" : "only a plate has it";
}

template <int kLeastDimension>
std::string_view unless_stretched(const Problem& problem) {
  return problem.equation.plate.stretches() ? unless_plate<kLeastDimension>(problem)
                                            : R"(only the theory "von_karman" has it)";
}

std::string_view unless_section(const Problem& problem) {
  if (!problem.is_plate() || problem.equation.plate.section_modulus)
    return unless_plate<1>(problem);
  return problem.dimension() == 1
             ? R"(the beam has no section. Give its "width" and "thickness", or its "section_modulus")"
             : "the plate has no thickness";
}

std::string_view unless_foundation(const Problem& problem) {
  return problem.equation.plate.foundation > 0 ? "" : "only a plate on a foundation has it";
}

std::string_view unless_formula(const Problem& problem) {
  return problem.compared_formula()
             ? ""
             : "the problem has no exact solution, and no formula as its reference";
}

template <std::vector<double> Derivatives::* kMember>
Columns plain_column(const PointValues& at) {
  return {{.values = at.derivatives.*kMember}};
}

Columns gradient_columns(const PointValues& at) {
  Columns columns(at.problem.dimension());
  for (int i = 0; i < std::ssize(columns); ++i) {
    columns[i] = {"u_" + axis_name(i), strided(at.derivatives.gradient, columns.size(), i)};
  }
  return columns;
}

Columns hessian_columns(const PointValues& at) {
  const int dimension = at.problem.dimension();
  Columns columns;
  for (int i = 0; i < dimension; ++i) {
    for (int j = i; j < dimension; ++j) {
      columns.push_back(
          {"u_" + axis_name(i) + axis_name(j),
           strided(at.derivatives.hessian, dimension * dimension, i * dimension + j)});
    }
  }
  return columns;
}

template <double PlateForces::* kMember>
Columns force_column(const PointValues& at) {
  std::vector<double> values(at.forces.size());
  std::ranges::transform(at.forces, values.begin(), kMember);
  return {{.values = std::move(values)}};
}

template <std::size_t kCount>
Columns derived_columns(const PointValues& at, const std::array<const char*, kCount>& names,
                        std::array<double, kCount> (*derive)(const PlateForces&)) {
  Columns columns(kCount);
  for (std::size_t i = 0; i < kCount; ++i) columns[i].name = names[i];
  for (const PlateForces& forces : at.forces) {
    const std::array<double, kCount> values = derive(forces);
    for (std::size_t i = 0; i < kCount; ++i) columns[i].values.push_back(values[i]);
  }
  return columns;
}

Columns principal_columns(const PointValues& at) {
  return derived_columns(at, {"m1", "m2", "m1_angle"}, principal_moments);
}

Columns wood_armer_columns(const PointValues& at) {
  return derived_columns(at, {"mx_bottom", "my_bottom", "mx_top", "my_top"}, wood_armer_moments);
}

Columns soil_pressure_column(const PointValues& at) {
  std::vector<double> values = Evaluator({at.problem.equation.plate.foundation_formula()},
                                         at.problem.dimension())(at.points, at.threads);
  std::ranges::transform(values, at.derivatives.value, values.begin(), std::multiplies());
  return {{.values = std::move(values)}};
}

Columns error_columns(const PointValues& at) {
  const Problem& problem = at.problem;
  const std::vector<double> exact =
      Evaluator({*problem.compared_formula()}, problem.dimension())(at.points, at.threads);
  std::vector<double> error(exact.size());
  std::ranges::transform(at.derivatives.value, exact, error.begin(), std::minus());
  return {{problem.exact ? "exact" : "reference", exact}, {.values = std::move(error)}};
}

constexpr auto kOutputFields = std::to_array<OutputField>({
    {"u", "u", "Solution", 0, never_missing, plain_column<&Derivatives::value>},
    {"gradient", "", "", 1, never_missing, gradient_columns, &DerivativeRequest::gradient},
    {"laplacian", "laplacian", "", 2, never_missing, plain_column<&Derivatives::laplacian>,
     &DerivativeRequest::laplacian},
    {"hessian", "", "", 2, never_missing, hessian_columns, &DerivativeRequest::hessian, true},
    {"moments", "mx", "Bending moment mx", 2, unless_plate<1>, force_column<&PlateForces::mx>},
    {"moments", "my", "Bending moment my", 2, unless_plate<2>, force_column<&PlateForces::my>},
    {"moments", "mxy", "Twisting moment mxy", 2, unless_plate<2>, force_column<&PlateForces::mxy>},
    {"shear", "qx", "Shear force qx", 3, unless_plate<1>, force_column<&PlateForces::qx>},
    {"shear", "qy", "Shear force qy", 3, unless_plate<2>, force_column<&PlateForces::qy>},
    {"membrane", "nx", "Membrane force nx", 2, unless_stretched<1>, force_column<&PlateForces::nx>},
    {"membrane", "ny", "Membrane force ny", 2, unless_stretched<2>, force_column<&PlateForces::ny>},
    {"membrane", "nxy", "Membrane shear nxy", 2, unless_stretched<2>,
     force_column<&PlateForces::nxy>},
    {"stress", "stress", "Largest principal stress on the surface", 2, unless_section,
     force_column<&PlateForces::stress>},
    {"kirchhoff_shear", "vx", "", 3, unless_plate<2>, force_column<&PlateForces::vx>, nullptr,
     true},
    {"kirchhoff_shear", "vy", "", 3, unless_plate<2>, force_column<&PlateForces::vy>, nullptr,
     true},
    {"principal", "", "", 2, unless_plate<2>, principal_columns, nullptr, true},
    {"wood_armer", "", "", 2, unless_plate<2>, wood_armer_columns, nullptr, true},
    {"von_mises", "von_mises", "", 2, unless_section, force_column<&PlateForces::von_mises>,
     nullptr, true},
    {"soil_pressure", "soil_pressure", "Pressure on the foundation", 0, unless_foundation,
     soil_pressure_column},
    {"error", "error", "Error against the exact solution", 0, unless_formula, error_columns},
});

}  // namespace

std::vector<double> Column::rough_values() const {
  std::vector<double> all = values;
  for (const auto& [index, value] : unconverged) all[index] = value;
  return all;
}

std::vector<double> strided(const std::vector<double>& table, std::size_t width,
                            std::size_t index) {
  std::vector<double> values(table.size() / width);
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = table[row * width + index];
  return values;
}

const Column* find_column(const Columns& columns, std::string_view name) {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

std::span<const OutputField> output_fields() { return kOutputFields; }

std::vector<std::string> names_of_fields(bool (*passes)(const OutputField&)) {
  std::vector<std::string> names;
  for (const OutputField& field : kOutputFields) {
    if (passes(field) && std::ranges::count(names, field.name) == 0) names.emplace_back(field.name);
  }
  return names;
}

bool asks_for(const std::string& word, const OutputField& field) {
  return !word.empty() &&
         (folded(word) == folded(field.name) || folded(word) == folded(field.column));
}

}  // namespace biritz
