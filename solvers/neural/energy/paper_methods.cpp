#include "solvers/neural/energy/paper_methods.h"

#include <fmt/format.h>

#include "engine/error.h"
#include "solvers/fundamental/least_squares.h"

namespace biritz {
namespace {

void require_navier_conditions(const Problem& problem, Method method) {
  for (const BoundaryCondition& condition : problem.conditions) {
    if (condition.gives(Trace::laplacian)) continue;
    throw InputError(fmt::format(
        "{}: solver.method: {} cannot impose the {} condition on {}, since its split into two "
        "Poisson problems needs the Laplacian there. Use the optimizer gauss_newton, or the method "
        "{}fdrm or drm",
        problem.file_name, name_of(method), condition.type,
        problem.domain.parts()[condition.parts.front()].name,
        problem.dimension() <= kLeastSquaresDimensions ? "least_squares, " : ""));
  }
}

}  // namespace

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

std::unique_ptr<RitzSolver> make_ritz_solver(const Problem& problem, Method method,
                                             const Recipe& recipe) {
  const int dimension = problem.dimension();
  if (problem.is_plate()) {
    throw InputError(fmt::format(
        "{}: solver.method: {} cannot impose the edge conditions of a plate. Use least_squares",
        problem.file_name, name_of(method)));
  }
  const int order = problem.equation.order;
  const bool is_direct = method == Method::drm || method == Method::fdrm;
  if (is_direct && order > 2) {
    throw InputError(fmt::format(
        "{}: solver.method: {} solves equations up to order 2, and this one has order {}. Use "
        "fcdnn or cdnn",
        problem.file_name, name_of(method), order));
  }
  if (order == 2) {
    if (method == Method::drm) return std::make_unique<DrmSolver>(dimension, recipe);
    if (method == Method::fdrm) return std::make_unique<FdrmSolver>(dimension, recipe);
    require_navier_conditions(problem, method);
  }
  // At order 1 there is nothing to split, so the direct methods are chains too.
  if (is_fourier(method)) return std::make_unique<FcdnnSolver>(dimension, order, recipe);
  return std::make_unique<CdnnSolver>(dimension, order, recipe);
}

}  // namespace biritz
