#include "solvers/problem/audit/line_loads.h"

#include <fmt/format.h>

#include <numeric>

#include "engine/error.h"
#include "solvers/intervals/spikes.h"

namespace biritz {
namespace {

void check_boundary_data(const Problem& problem, const BoundaryCondition& condition) {
  const Domain& domain = problem.domain;
  const auto check = [&](std::string_view key, const Expr& datum, std::span<const int> parts) {
    if (datum.constant()) return;
    std::vector<intervals::Region> pieces;
    for (const int part : parts) pieces.push_back(intervals::surface_of(domain, {part}));
    if (!intervals::has_spike(datum, pieces)) return;
    throw InputError(fmt::format(
        "{}: boundary: \"{}\" on {}: the formula singles out a place that has no length "
        "or no area on the boundary, and so has no effect. Give it a small width and divide by "
        "that, such as 1000/0.001*(abs(y - 0.5) < 0.001/2), and give a force on a plate in "
        "point_loads",
        problem.file_name, key, domain.parts()[condition.parts.front()].name));
  };
  // A derived datum has the same tests along any normal.
  const ExprVector normal(domain.dimension(), 1.0);
  // One formula for u may serve all edges, and single out the end that one shares with the next.
  std::vector<int> all_parts(domain.parts().size());
  std::iota(all_parts.begin(), all_parts.end(), 0);
  for (const BoundaryEquation& equation : condition.equations) {
    check(equation.key, with_normal(equation.datum, normal),
          equation.trace < Trace::slope ? all_parts : condition.parts);
    check(equation.spring_key, equation.spring, condition.parts);
  }
}

void check_area(const Problem& problem, const Expr& load, std::string_view key) {
  if (intervals::has_spike(load, {{intervals::inside_of(problem.domain)}})) {
    throw InputError(fmt::format(
        "{}: {}: the formula singles out a line or a point, which has no area and so "
        "carries no load. A plate takes line_loads and point_loads. Otherwise give a thin patch, "
        "with "
        "the load per length divided by its width, such as 1000/0.001*(abs(x - 0.5) < 0.001/2)",
        problem.file_name, key));
  }
}

}  // namespace

void check_loads_have_area(const Problem& problem) {
  const Equation& equation = problem.equation;
  check_area(problem, equation.source,
             equation.plate.loads_key + (equation.is_plate ? ".load" : ".f"));
  for (std::size_t i = 0; i < equation.plate.patch_loads.size(); ++i) {
    check_area(problem, equation.plate.patch_loads[i].load,
               fmt::format("{}.patch_loads[{}].load", equation.plate.loads_key, i));
  }
  // The ends of an interval are points themselves.
  if (problem.dimension() == 1) return;
  for (const BoundaryCondition& condition : problem.conditions)
    check_boundary_data(problem, condition);
}

}  // namespace biritz
