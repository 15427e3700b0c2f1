#include "solvers/ritz/energies.h"

namespace biritz {
namespace {

/// Least where −Δy = source, with y = `on_boundary` wherever the problem fixes u.
Loss dirichlet_energy(const Network& y, const Expr& source, const Expr& on_boundary,
                      const ScaledProblem& problem) {
  const Expr misfit = problem.data.fixes_value * square(value(y) - on_boundary);
  return mean(0.5 * squared_norm(gradient(y)) - source * value(y), problem.interior) +
         problem.rho * problem.penalty * mean(misfit, problem.boundary);
}

}  // namespace

Loss poisson_energy(const Network& u, const ScaledProblem& problem) {
  const BoundaryData& data = problem.data;
  const Expr robin = (0.5 * data.coefficient * value(u) - data.flux) * value(u);
  return dirichlet_energy(u, problem.source, data.value, problem) +
         problem.rho * mean(robin, problem.boundary);
}

Loss coupled_energy(const Network& u, const Network& w, const ScaledProblem& problem) {
  const double size = problem.laplacian_size;
  // Frozen, or w would drift from its own equation to lower u's energy.
  const Expr source_of_u = size * stop_gradient(value(w));
  return dirichlet_energy(w, problem.source / size, -problem.data.laplacian / size, problem) +
         dirichlet_energy(u, source_of_u, problem.data.value, problem);
}

Loss direct_energy(const Network& u, const ScaledProblem& problem) {
  const BoundaryData& data = problem.data;
  const Expr slope = dot(gradient(u), problem.normal);
  const Expr misfit =
      problem.value_weight * square(value(u) - data.value) +
      problem.laplacian_weight * data.fixes_laplacian * square(laplacian(u) - data.laplacian) +
      data.fixes_slope * square(slope - data.slope);
  // Without the last term, the energy's own boundary condition is Δu = 0, whatever the data say.
  return mean(0.5 * square(laplacian(u)) - problem.source * value(u), problem.interior) +
         problem.rho * mean(problem.penalty * misfit - data.laplacian * slope, problem.boundary);
}

}  // namespace biritz
