#include "solvers/problem/problem.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/graph/node.h"

namespace biritz {

bool Problem::has_condition(std::initializer_list<Trace> traces) const {
  return std::ranges::any_of(conditions, [&](const BoundaryCondition& condition) {
    return std::ranges::all_of(traces, [&](Trace trace) { return condition.gives(trace); });
  });
}

Pde built_in_pde(const Problem& problem) {
  const Equation& equation = problem.equation;
  const Expr u = symbol_of_u(problem.dimension());
  Pde pde{
      .fields = {{"u", u.node().symbol->axes}},
      .constraints = {{.name = "equation", .residual = equation.left_side(u) - equation.source}}};
  for (const BoundaryCondition& condition : problem.conditions) {
    for (const BoundaryEquation& given : condition.equations) {
      pde.constraints.push_back(
          {.name = fmt::format("boundary[{}].{}", condition.entry, given.key),
           .place = Place::boundary,
           .residual = given.left_side(u, equation.plate, problem.dimension()) - given.datum,
           .parts = condition.parts});
    }
  }
  return pde;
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
