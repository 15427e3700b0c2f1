#include "solvers/neural/energy/paper_methods.h"

#include <fmt/format.h>

namespace biritz {

Network tanh_network(int dimension, const Recipe& recipe) { return {dimension, recipe.widths}; }

Network fourier_network(int dimension, const Recipe& recipe) {
  return {dimension, recipe.widths, recipe.frequencies};
}

std::vector<Network> chain_of(int order, Network (*make)(int, const Recipe&), int dimension,
                              const Recipe& recipe) {
  std::vector<Network> chain;
  while (std::ssize(chain) < order) chain.push_back(make(dimension, recipe));
  return chain;
}

std::string why_no_energy(const Problem& problem, NetworkMethod method) {
  const int order = problem.equation.order;
  if (order > 2 && !method.is_coupled) {
    return fmt::format("solves equations up to order 2, and this one has order {}", order);
  }
  for (const BoundaryCondition& condition : problem.conditions) {
    if (order != 2 || !method.is_coupled || condition.gives(Trace::laplacian)) continue;
    return fmt::format(
        "cannot impose the {} condition on {}, since its split into two Poisson problems needs the "
        "Laplacian there",
        condition.type, problem.domain.parts()[condition.parts.front()].name);
  }
  return "";
}

std::unique_ptr<RitzSolver> make_ritz_solver(const Problem& problem, NetworkMethod method,
                                             const Recipe& recipe) {
  const int dimension = problem.dimension();
  const int order = problem.equation.order;
  if (order == 2 && !method.is_coupled) {
    if (method.is_fourier) return std::make_unique<FdrmSolver>(dimension, recipe);
    return std::make_unique<DrmSolver>(dimension, recipe);
  }
  // At order 1 there is nothing to split, so the direct methods are chains too.
  if (method.is_fourier) return std::make_unique<FcdnnSolver>(dimension, order, recipe);
  return std::make_unique<CdnnSolver>(dimension, order, recipe);
}

}  // namespace biritz
