#include "solvers/neural/energy/energies.h"

namespace biritz {
namespace {

/// Least where −Δy = source, with y = `on_boundary` wherever the problem fixes u.
Loss dirichlet_energy(const Network& y, const Expr& source, const Expr& on_boundary,
                      const RitzProblem& problem) {
  const Expr misfit = problem.data.fixes_value * square(value(y) - on_boundary);
  return mean(0.5 * squared_norm(gradient(y)) - source * value(y), problem.interior_points) +
         problem.rho * problem.penalty * mean(misfit, problem.boundary_points);
}

}  // namespace

Loss coupled_energy(const std::vector<Network>& chain, const RitzProblem& problem) {
  const Link& last = problem.links.back();
  Loss energy = dirichlet_energy(chain.back(), last.source, last.boundary_value, problem);
  for (int k = problem.order() - 2; k >= 0; --k) {
    const Link& link = problem.links[k];
    // Frozen, or the next network would drift from its own equation to lower this one's energy.
    const Expr source = link.factor_of_next * stop_gradient(value(chain[k + 1]));
    energy = energy + dirichlet_energy(chain[k], source, link.boundary_value, problem);
  }
  const Expr u = value(chain.front());
  const Expr robin = (0.5 * problem.data.coefficient * u - problem.data.flux) * u;
  return energy + problem.rho * mean(robin, problem.boundary_points);
}

Loss direct_energy(const Network& u, const RitzProblem& problem) {
  const BoundaryData& data = problem.data;
  const Expr slope = dot(gradient(u), problem.boundary.normal);
  const Expr misfit =
      problem.value_weight * square(value(u) - data.value) +
      problem.laplacian_weight * data.fixes_laplacian * square(laplacian(u) - data.laplacian) +
      data.fixes_slope * square(slope - data.slope);
  // Without the last term, the energy's own boundary condition is Δu = 0, whatever the data say.
  return mean(0.5 * square(laplacian(u)) - problem.source * value(u), problem.interior_points) +
         problem.rho *
             mean(problem.penalty * misfit - data.laplacian * slope, problem.boundary_points);
}

}  // namespace biritz
