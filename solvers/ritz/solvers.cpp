#include "solvers/ritz/solvers.h"

#include <fmt/core.h>

#include "engine/error.h"
#include "solvers/least_squares/least_squares.h"

namespace biritz {
namespace {

void require_navier_conditions(const Problem& problem, Method method) {
  for (const BoundaryCondition& condition : problem.conditions) {
    if (condition.type == ConditionType::navier) continue;
    throw InputError(fmt::format(
        "{}: solver.method: {} cannot impose the {} condition on {}, since its split into two "
        "Poisson problems needs the Laplacian there. Use {}fdrm or drm",
        problem.file_name, name_of(method), name_of(condition.type),
        problem.domain.parts()[condition.parts.front()].name,
        problem.dimension() <= kLeastSquaresDimensions ? "least_squares, " : ""));
  }
}

}  // namespace

Network tanh_network(int dimension, const Recipe& recipe) { return {dimension, recipe.widths}; }

Network fourier_network(int dimension, const Recipe& recipe) {
  return {dimension, recipe.widths, recipe.frequencies};
}

std::unique_ptr<RitzSolver> make_ritz_solver(const Problem& problem, Method method,
                                             const Recipe& recipe) {
  const int dimension = problem.dimension();
  if (problem.equation.kind == EquationKind::plate) {
    throw InputError(fmt::format(
        "{}: solver.method: {} cannot impose the edge conditions of a plate. Use least_squares",
        problem.file_name, name_of(method)));
  }
  if (problem.equation.kind == EquationKind::poisson) {
    return std::make_unique<PoissonSolver>(is_fourier(method) ? fourier_network(dimension, recipe)
                                                              : tanh_network(dimension, recipe));
  }
  if (method == Method::drm) return std::make_unique<DrmSolver>(dimension, recipe);
  if (method == Method::fdrm) return std::make_unique<FdrmSolver>(dimension, recipe);
  require_navier_conditions(problem, method);
  if (method == Method::cdnn) return std::make_unique<CdnnSolver>(dimension, recipe);
  return std::make_unique<FcdnnSolver>(dimension, recipe);
}

}  // namespace biritz
