#include "solvers/neural/scaled_problem.h"

#include <cmath>

namespace biritz {

ScaledProblem scale_problem(const Problem& problem, const Scaling& scaling) {
  return scale_problem(problem, scaling, interior_sampler(problem.domain),
                       boundary_sampler(problem.domain));
}

ScaledProblem scale_problem(const Problem& problem, const Scaling& scaling, const Sampler& inside,
                            const BoundarySampler& edge) {
  const double length = scaling.length;
  // Data are read at the sampler's own position, which loses nothing to the scaling and back.
  const auto on_edge = [&](const Expr& datum) { return substitute(datum, edge.position); };
  const auto derivative_of_order = [&](int order, const Expr& datum) {
    return std::pow(length, order) / scaling.size * datum;
  };

  const BoundaryData data = boundary_data(problem, edge);
  const int order = problem.equation.order;
  ScaledProblem scaled{
      .interior = {scaling.to_scaled(inside.position), inside.accept},
      .boundary = {{scaling.to_scaled(edge.position), edge.accept}, edge.normal, edge.part},
      .rho = problem.domain.boundary_to_volume() * length,
      .eigenvalue = loosened_eigenvalue(problem) * length * length,
      .source =
          derivative_of_order(2 * order, substitute(problem.equation.source, inside.position)),
      .data = {
          .fixes_value = data.fixes_value,
          .value = derivative_of_order(0, on_edge(data.value - scaling.offset)),
          .fixes_laplacian = data.fixes_laplacian,
          .laplacian = derivative_of_order(2, on_edge(data.laplacian)),
          .fixes_slope = data.fixes_slope,
          .slope = derivative_of_order(1, on_edge(data.slope)),
          .coefficient = length * on_edge(data.coefficient),
          .flux = derivative_of_order(1, on_edge(data.flux - scaling.offset * data.coefficient))}};

  const std::vector<double>& sizes = scaling.link_sizes;
  scaled.links.push_back({.boundary_value = scaled.data.value});
  for (int k = 1; k < order; ++k) {
    scaled.links.back().factor_of_next = sizes[k] / sizes[k - 1];
    const Expr given =
        derivative_of_order(2 * k, on_edge(boundary_laplacian(problem, edge.part, k)));
    scaled.links.push_back({.boundary_value = (k % 2 == 0 ? given : -given) / sizes[k]});
  }
  scaled.links.back().source = scaled.source / sizes.back();
  return scaled;
}

}  // namespace biritz
