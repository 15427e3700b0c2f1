#include "solvers/ritz/scaled_problem.h"

#include <cmath>

#include "solvers/geometry/sampler.h"

namespace biritz {

ScaledProblem scale_problem(const Problem& problem, const Scaling& scaling, const Recipe& recipe) {
  const Sampler inside = interior_sampler(problem.domain);
  const BoundarySampler edge = boundary_sampler(problem.domain);
  const double length = scaling.length;
  // Data are read at the sampler's own position, which loses nothing to the scaling and back.
  const auto on_edge = [&](const Expr& datum) { return substitute(datum, edge.position); };
  const auto derivative_of_order = [&](int order, const Expr& datum) {
    return std::pow(length, order) / scaling.size * datum;
  };

  const BoundaryData data = boundary_data(problem, edge);
  const int order = problem.equation.kind == EquationKind::poisson ? 2 : 4;
  const double eigenvalue = lowest_eigenvalue(problem.domain) * length * length;
  // A penalty lets u slip in proportion to the shear, which is far larger along a clamped edge.
  const double usual_value_weight = eigenvalue * (data.fixes_slope.is_zero() ? 0.5 : 5);
  return {
      .equation = problem.equation.kind,
      .interior = {recipe.interior_points, scaling.to_scaled(inside.position), inside.accept},
      .boundary = {recipe.boundary_points, scaling.to_scaled(edge.position), edge.accept},
      .rho = problem.domain.boundary_to_volume() * length,
      .normal = edge.normal,
      .source = derivative_of_order(order, substitute(problem.equation.source, inside.position)),
      .data = {.fixes_value = data.fixes_value,
               .value = derivative_of_order(0, on_edge(data.value - scaling.offset)),
               .fixes_laplacian = data.fixes_laplacian,
               .laplacian = derivative_of_order(2, on_edge(data.laplacian)),
               .fixes_slope = data.fixes_slope,
               .slope = derivative_of_order(1, on_edge(data.slope)),
               .coefficient = length * on_edge(data.coefficient),
               .flux =
                   derivative_of_order(1, on_edge(data.flux - scaling.offset * data.coefficient))},
      .penalty = recipe.penalty,
      .value_weight = problem.solver.value_weight.value_or(usual_value_weight),
      .laplacian_weight = problem.solver.laplacian_weight.value_or(1 / (eigenvalue * eigenvalue)),
      .laplacian_size = scaling.laplacian_size};
}

}  // namespace biritz
