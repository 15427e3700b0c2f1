#include "solvers/problem/problem.h"

#include <fmt/format.h>

#include <algorithm>

#include "solvers/problem/anchorage.h"
#include "solvers/problem/reading/document.h"
#include "solvers/problem/reading/part_names.h"
#include "solvers/problem/reading/values.h"

namespace biritz {

bool Problem::has_condition(std::initializer_list<Trace> traces) const {
  return std::ranges::any_of(conditions, [&](const BoundaryCondition& condition) {
    return std::ranges::all_of(traces, [&](Trace trace) { return condition.gives(trace); });
  });
}

bool Problem::has_support_data() const {
  const auto has_data = [](const BoundaryCondition& condition) {
    return !std::ranges::all_of(condition.equations, &Expr::is_zero, &BoundaryEquation::datum);
  };
  const auto settles = [](const PlateSupport& support) { return support.settlement != 0; };
  return std::ranges::any_of(conditions, has_data) ||
         std::ranges::any_of(equation.plate.supports, settles);
}

std::string Problem::why_outside(std::span<const double> point) const {
  if (pde.space > 0 && !domain.contains(point.first(pde.space), domain.boundary_tolerance())) {
    return fmt::format("the point {} lies outside the domain{}", point_in_words(point),
                       domain.holes().empty() ? "" : ", or in a hole");
  }
  for (int axis = pde.space; axis < input_count(); ++axis) {
    const Input& input = pde.inputs[axis];
    const double margin = 1e-6 * (input.max - input.min);
    if (point[axis] >= input.min - margin && point[axis] <= input.max + margin) continue;
    return fmt::format("the point {} lies outside the domain: {} runs from {:g} to {:g}",
                       point_in_words(point), input.name, input.min, input.max);
  }
  return "";
}

std::optional<Expr> Problem::compared_formula(int field) const {
  const auto reference = std::ranges::find(references, field, &Reference::field);
  return reference == references.end() ? exact : reference->formula;
}

Problem problem_of_case(const Problem& problem, int index) {
  Problem alone = problem;
  const LoadCase& loads = problem.equation.plate.cases[index];
  alone.equation.set_loads(loads);
  alone.pde.constraints.front().residual = problem.pde.constraints.front().residual - loads.source;
  Document document(problem.text, {});
  document.put_text("equation", "case", loads.name);
  alone.text = document.text();
  alone.fingerprint = document.fingerprint();
  return alone;
}

std::string name_of_condition(const Problem& problem, const BoundaryCondition& condition,
                              const std::string& key) {
  const bool is_alone =
      std::ranges::count(problem.conditions, condition.entry, &BoundaryCondition::entry) == 1;
  return fmt::format("boundary[{}].{}{}", condition.entry, key,
                     is_alone ? "" : " on " + parts_in_words(problem.domain, condition.parts));
}

std::vector<Constraint> built_in_constraints(const Problem& problem) {
  const Equation& equation = problem.equation;
  const Expr u = symbol_of_u(problem.dimension());
  std::vector<Constraint> constraints{
      {.name = "equation", .residual = equation.left_side(u) - equation.source}};
  for (const BoundaryCondition& condition : problem.conditions) {
    for (const BoundaryEquation& given : condition.equations) {
      constraints.push_back(
          {.name = name_of_condition(problem, condition, given.key),
           .place = Place::boundary,
           .residual = given.left_side(u, equation.plate, problem.dimension()) - given.datum,
           .parts = condition.parts,
           .where = condition.where});
    }
  }
  if (anchorage_of(problem) == Anchorage::floating) {
    constraints.push_back(
        {.name = "mean", .place = Place::mean, .residual = u - problem.exact.value_or(0.0)});
  }
  return constraints;
}

Expr by_condition(const Problem& problem, const Expr& part,
                  const std::function<Expr(const BoundaryCondition&)>& datum) {
  const Expr index =
      lookup({problem.condition_of_part.begin(), problem.condition_of_part.end()}, part);
  Expr result = datum(problem.conditions.front());
  for (int i = 1; i < std::ssize(problem.conditions); ++i) {
    result = select(index < i, result, datum(problem.conditions[i]));
  }
  return result;
}

}  // namespace biritz
