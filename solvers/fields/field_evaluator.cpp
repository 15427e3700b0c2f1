#include "solvers/fields/field_evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "engine/error.h"
#include "engine/evaluator.h"
#include "engine/graph/node.h"
#include "engine/machine/parallel.h"
#include "solvers/fields/envelope_columns.h"
#include "solvers/fields/formula_fields.h"
#include "solvers/fields/law_forces.h"
#include "solvers/fields/mode_fields.h"
#include "solvers/formula/spelling.h"
#include "solvers/fundamental/cases/case_solutions.h"

namespace biritz {
namespace {

constexpr std::size_t kNumbersInBatch = 1 << 16;
/// Points times load cases.
constexpr std::size_t kForcesInBatch = 1 << 15;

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

/// The table calls the one field of a built-in equation u, whatever its own name.
std::vector<const OutputField*> rows_named(const std::string& word, const Problem& problem) {
  std::vector<const OutputField*> rows;
  for (const OutputField& row : output_fields()) {
    if (problem.is_built_in() && asks_for(word == problem.pde.fields[0].name ? "u" : word, row))
      rows.push_back(&row);
  }
  return rows;
}

/// At the commas that are within no brackets.
void split_list(std::string_view list, std::vector<std::string>& names) {
  names.emplace_back();
  int depth = 0;
  for (const char letter : list) {
    depth += static_cast<int>(letter == '(' || letter == '[') -
             static_cast<int>(letter == ')' || letter == ']');
    if (letter == ',' && depth == 0) {
      names.emplace_back();
    } else if (letter != ' ' || !names.back().empty()) {
      names.back() += letter;
    }
  }
}

void require_field(const std::string& name, const Problem& problem, const Solution& solution) {
  if (problem.analysis) {
    modes_named({name}, solution);
    return;
  }
  if (const auto rows = rows_named(name, problem); !rows.empty()) {
    const std::string_view cause = rows.front()->why_missing(problem);
    if (!cause.empty()) throw InputError(std::string(cause));
    return;
  }
  try {
    if (!FieldEvaluator(problem, solution, {name})({}, 1).empty()) return;
  } catch (const InputError& error) {
    std::vector<std::string> known = field_names(problem.pde);
    known.insert(known.end(), {"gradient", "laplacian", "hessian", "error", "residual"});
    if (problem.is_plate()) known = names_of_fields([](const OutputField&) { return true; });
    if (!is_slip_for(name, nearest_name(name, known)) || name.size() < 5) throw;
    throw InputError(unknown_name("field", name, known));
  }
  throw InputError(folded(name) == "error" ? "the problem has no formula as its reference"
                                           : "its fields do not depend on space");
}

}  // namespace

std::vector<std::string> read_field_names(const std::vector<std::string>& lists,
                                          const Problem& problem, const Solution& solution,
                                          const std::string& place) {
  if (problem.has_cases()) {
    if (lists.empty()) ask_for_a_case(solution);
    const SolvedCase& first = cases_of(solution).front();
    return read_field_names(lists, *first.problem, *first.solution, place);
  }
  if (lists.empty()) return own_fields(problem, solution);
  std::vector<std::string> names;
  for (const std::string& list : lists) split_list(list, names);
  for (std::string& name : names) {
    name.erase(name.find_last_not_of(' ') + 1);
    try {
      require_field(name, problem, solution);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: this model has no '{}': {}", place, name, error.what()));
    }
  }
  return names;
}

FieldEvaluator::FieldEvaluator(const Problem& problem, const Solution& solution,
                               const std::vector<std::string>& wanted)
    : problem_(&problem), solution_(&solution) {
  if (problem.analysis) {
    modes_ = modes_named(wanted, solution);
    return;
  }
  if (problem.has_cases()) {
    for (const SolvedCase& each : cases_of(solution))
      cases_.emplace_back(*each.problem, *each.solution, wanted);
    return;
  }
  std::vector<const OutputField*> asked;
  for (const std::string& word : wanted) {
    const std::vector<const OutputField*> rows = rows_named(word, problem);
    asked.insert(asked.end(), rows.begin(), rows.end());
    if (!rows.empty()) continue;
    for (const auto& [name, formula] : formula_columns(problem, word)) {
      if (std::ranges::count(formula_names_, name) > 0) continue;
      formula_names_.push_back(name);
      formulas_.push_back(formula);
    }
  }
  if (problem.is_built_in() && !problem.has_plate_law() && !formulas_.empty()) express_by_columns();
  int order = 0;
  for (const OutputField& field : output_fields()) {
    if (std::ranges::count(asked, &field) == 0 || !field.why_missing(problem).empty()) continue;
    fields_.push_back(&field);
    order = std::max(order, field.order);
    if (field.needs != nullptr) request_.*field.needs = true;
  }
  needs_forces_ = problem.is_plate() && order >= 2;
  needs_corners_ =
      !problem.is_plate() && (order >= 1 || !problem.equation.plate.point_loads.empty());
  if (needs_forces_ && !problem.has_plate_law()) checks_ = force_checks(solution);
  if (needs_corners_) singularities_ = find_singularities(solution);
}

/// So a formula is withheld wherever a derivative that it reads is.
void FieldEvaluator::express_by_columns() {
  const int dimension = problem_->dimension();
  const std::string& u = problem_->pde.fields[0].name;
  std::vector<std::string> groups;
  for (const Expr& leaf : topological_order(formulas_)) {
    const Derivative& by = leaf.node().derivative;
    if (leaf.node().op != Op::symbol) continue;
    if (by.order() > 2)
      throw InputError("a built-in equation's solver gives derivatives only to the second order");
    groups.emplace_back(by.order() == 0   ? "u"
                        : by.order() == 1 ? "gradient"
                        : by.axes.empty() ? "laplacian"
                                          : "hessian");
  }
  operands_ = std::make_unique<FieldEvaluator>(*problem_, *solution_, groups);
  const Columns columns = (*operands_)({}, 1);
  formulas_ = rewrite(formulas_, [&](const Expr& leaf) -> std::optional<Expr> {
    if (leaf.node().op != Op::symbol) return std::nullopt;
    const Derivative& by = leaf.node().derivative;
    std::string name = by.axes.empty() ? by.order() == 0 ? u : "laplacian" : u + "_";
    for (const int axis : by.axes) name += axis_name(axis);
    return coordinate(dimension + static_cast<int>(find_column(columns, name) - columns.data()));
  });
}

void FieldEvaluator::add_formulas(Columns& columns, std::span<const double> points,
                                  int threads) const {
  const std::size_t width = problem_->input_count();
  const std::size_t count = points.size() / width;
  Columns operands;
  std::vector<double> values;
  if (operands_) {
    operands = (*operands_)(points, threads);
    for (std::size_t i = 0; i < count; ++i) {
      std::ranges::copy(points.subspan(i * width, width), std::back_inserter(values));
      for (const Column& operand : operands) values.push_back(operand.values[i]);
    }
    values = Evaluator(formulas_, static_cast<int>(width + operands.size()))(values, threads);
  } else {
    values = solution_->values_of(formulas_, points, threads);
  }
  for (std::size_t k = 0; k < formulas_.size(); ++k) {
    if (find_column(columns, formula_names_[k]) != nullptr) continue;
    Column& column =
        columns.emplace_back(Column{formula_names_[k], strided(values, formulas_.size(), k)});
    for (const Column& operand : operands) {
      for (const auto& withheld : operand.unconverged) {
        if (std::isnan(column.values[withheld.first]))
          column.unconverged.emplace(withheld.first, NAN);
      }
    }
  }
}

/// Whether a column fails to converge at a point where parts of the boundary meet.
bool FieldEvaluator::is_rough_at(const Joint& joint, const Column& column) const {
  const auto all_conditions = [&](const auto& holds) {
    return std::ranges::all_of(joint.parts,
                               [&](int part) { return holds(problem_->condition_on(part)); });
  };
  if (joint.parts.empty()) return false;
  if (singularities_) {
    // The poles at a corner spoil the second derivatives there, even bounded ones, unless fitted.
    const auto fits_it = [](const BoundaryCondition& each) { return each.gives(Trace::laplacian); };
    return column.order >= 2 && !(column.name == "laplacian" && all_conditions(fits_it));
  }
  // This solution cannot tell which corners are singular, so each is taken to be if it can.
  const std::string& type = problem_->condition_on(joint.parts[0]).type;
  const bool is_mild =
      !joint.is_wide && all_conditions([&](const auto& each) { return each.type == type; });
  return column.order >= problem_->equation.order + (is_mild ? 1 : 0);
}

void FieldEvaluator::withhold_at_corners(Columns& columns, std::span<const double> points) const {
  const Domain& domain = problem_->domain;
  const Equation& equation = problem_->equation;
  const std::size_t dimension = domain.dimension();
  for (std::size_t i = 0; i < points.size() / dimension; ++i) {
    const auto point = points.subspan(i * dimension, dimension);
    const Joint joint = domain.joint_at(point);
    int unbounded = std::numeric_limits<int>::max();  // The lowest such order.
    for (std::size_t k = 0; singularities_ && k < singularities_->size(); ++k) {
      const Singularity& place = (*singularities_)[k];
      if (norm({point[0] - place.at[0], point[1] - place.at[1]}) <= domain.boundary_tolerance())
        unbounded = place.order;
    }
    for (const PointLoad& source : equation.plate.point_loads) {
      const Ball spot{source.at, domain.boundary_tolerance()};
      if (dimension > 1 && source.force != 0 && signed_distance(spot, point) <= 0) unbounded = 0;
    }
    for (Column& column : columns) {
      if (column.order < unbounded && !is_rough_at(joint, column)) continue;
      if (equation.order == 1 && column.name == "laplacian") {
        column.values[i] = -Evaluator({equation.source}, domain.dimension())(point, 1)[0];
      } else if (const double value = std::exchange(column.values[i], NAN);
                 column.order < unbounded) {
        column.unconverged.emplace(i, value);
      }
    }
  }
}

Columns FieldEvaluator::operator()(std::span<const double> points, int threads) const {
  if (!modes_.empty()) return mode_columns(*solution_, modes_, points, threads);
  if (!cases_.empty()) return envelope_columns(points, threads);
  if (!needs_forces_) return columns_at(points, {}, threads);
  return columns_at(points,
                    problem_->has_plate_law() ? law_forces(*problem_, *solution_, points, threads)
                                              : plate_forces(*solution_, checks_, points, threads),
                    threads);
}

Columns FieldEvaluator::columns_at(std::span<const double> points, std::vector<PlateForces> forces,
                                   int threads) const {
  Columns columns;
  if (!fields_.empty())
    columns = table_columns({*problem_, points, threads, {}, std::move(forces)});
  if (!formulas_.empty()) add_formulas(columns, points, threads);
  if (const std::optional<double> end = solution_->early_end()) {
    const std::size_t inputs = problem_->input_count();
    for (std::size_t i = 0; i < points.size() / inputs; ++i) {
      if (points[i * inputs + problem_->pde.space] <= *end) continue;
      for (Column& column : columns) column.unconverged.emplace(i, NAN);
    }
  }
  return columns;
}

/// The cases' forces are found together, as they share their neurons.
Columns FieldEvaluator::envelope_columns(std::span<const double> points, int threads) const {
  const std::size_t batch_size = (1 + kForcesInBatch / cases_.size()) * problem_->dimension();
  Columns all;
  do {
    const std::span<const double> batch = points.first(std::min(batch_size, points.size()));
    points = points.subspan(batch.size());
    std::vector<ForceRequest> requests;
    requests.reserve(cases_.size());
    for (const FieldEvaluator& each : cases_)
      requests.push_back(
          {each.solution_, &each.checks_, batch.first(each.needs_forces_ ? batch.size() : 0)});
    std::vector<std::vector<PlateForces>> forces = plate_forces(requests, threads);
    std::vector<Columns> of_cases(cases_.size());
    run_in_parallel(cases_.size(), threads, [&](std::size_t i) {
      of_cases[i] = cases_[i].columns_at(batch, std::move(forces[i]), 1);
    });
    append_envelope(of_cases, all);
  } while (!points.empty());
  return all;
}

Columns FieldEvaluator::table_columns(PointValues at) const {
  // The forces come with u, which then needs no pass of its own.
  if (!needs_forces_ || request_.gradient || request_.laplacian || request_.hessian) {
    at.derivatives = solution_->evaluate(at.points, request_, at.threads);
  } else {
    for (const PlateForces& forces : at.forces) at.derivatives.value.push_back(forces.u);
  }
  follow_moments(at.derivatives.laplacian, at.forces);
  follow_moments(at.derivatives.hessian, at.forces);

  Columns columns;
  for (const OutputField* field : fields_) {
    for (Column& column : field->columns(at)) {
      if (column.name.empty()) {
        column.name = field->column;
        column.title = field->title;
      }
      if (column.name == "u" || column.name.starts_with("u_"))
        column.name.replace(0, 1, problem_->pde.fields[0].name);
      column.order = field->order;
      for (std::size_t i = 0; i < at.forces.size(); ++i) {
        if (!at.forces[i].has_converged(column.order))
          column.unconverged.emplace(i, std::exchange(column.values[i], NAN));
      }
      columns.push_back(std::move(column));
    }
  }
  if (needs_corners_) withhold_at_corners(columns, at.points);
  return columns;
}

SampledFields FieldEvaluator::sample(std::span<const double> points) const {
  const std::size_t dimension = problem_->input_count();
  std::vector<bool> inside(points.size() / dimension);
  std::vector<double> kept;
  kept.reserve(points.size());
  for (std::size_t i = 0; i < inside.size(); ++i) {
    const auto point = points.subspan(i * dimension, dimension);
    inside[i] = problem_->contains(point);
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
  return 1 + kNumbersInBatch / (problem_->input_count() + (*this)({}, 1).size());
}

}  // namespace biritz
