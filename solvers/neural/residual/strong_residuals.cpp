#include "solvers/neural/residual/strong_residuals.h"

namespace biritz {

Loss strong_residuals(const std::vector<Network>& chain, const ScaledProblem& problem,
                      const Attempt& attempt) {
  const PointSet inside = problem.interior.points(attempt.interior_points).spread_evenly();
  const PointSet edge = problem.boundary.points(attempt.boundary_points).spread_evenly();
  const BoundaryData& data = problem.data;
  const Network& u = chain.front();
  const Expr slope = dot(gradient(u), problem.boundary.normal);
  // The flux through the boundary that it takes to lift u by 1.
  const Expr stiffness = problem.eigenvalue / problem.rho + data.coefficient;

  const auto equation = [&](int k) {
    const Link& link = problem.links[k];
    Expr next = k + 1 < problem.order() ? value(chain[k + 1]) : 0.0;
    // A clamped edge gives v₁ no data, so only u's two conditions can settle it. Otherwise each
    // link is a problem of its own, at a fraction of the cost.
    if (data.fixes_slope.is_zero()) next = stop_gradient(next);
    return (laplacian(chain[k]) + link.factor_of_next * next + link.source) / problem.eigenvalue;
  };
  const auto condition = [&](int k) {
    const Expr misfit = value(chain[k]) - problem.links[k].boundary_value;
    if (k > 0) return select(data.fixes_slope, (slope - data.slope) / stiffness, misfit);
    return select(data.fixes_value, misfit,
                  (slope + data.coefficient * value(u) - data.flux) / stiffness);
  };

  // From the source down to u, so that within a step each link sees the next one's update.
  Loss loss;
  for (int k = problem.order() - 1; k >= 0; --k) {
    loss = loss + mean(square(equation(k)), inside) +
           attempt.boundary_weight * mean(square(condition(k)), edge);
  }
  return loss;
}

}  // namespace biritz
