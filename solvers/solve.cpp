#include "solvers/solve.h"

#include <algorithm>

#include "engine/error.h"
#include "solvers/least_squares/least_squares.h"
#include "solvers/networks/network_solution.h"
#include "solvers/problem/problem.h"
#include "solvers/ritz/ritz_setup.h"
#include "solvers/ritz/training_run.h"
#include "solvers/verdict.h"

namespace biritz {
namespace {

Method chosen_method(const Problem& problem) {
  if (problem.solver.method != Method::automatic) return problem.solver.method;
  if (problem.equation.order > 2) return Method::fcdnn;
  if (problem.dimension() <= kLeastSquaresDimensions) return Method::least_squares;
  const bool clamped = std::ranges::any_of(problem.conditions, [](const BoundaryCondition& c) {
    return c.type == ConditionType::clamped;
  });
  return clamped ? Method::fdrm : Method::fcdnn;
}

}  // namespace

std::string check_solvable(const Problem& problem, const SolveOptions& options) {
  const Method method = chosen_method(problem);
  if (method == Method::least_squares) {
    check_least_squares(problem);
  } else {
    const RitzSetup checked(problem, method, options);
  }
  return std::string(name_of(method));
}

Result solve(const Problem& problem, const SolveOptions& options) {
  const Method method = chosen_method(problem);
  // Least squares and the verdict are rank 0's work alone.
  const bool is_first = options.ranks.rank() == 0;
  if (method == Method::least_squares)
    return is_first ? solve_least_squares(problem, options) : Result{};
  Result result = train_ritz(problem, method, options);
  if (is_first && !options.as_in_paper && result.solution &&
      result.outcome != Outcome::interrupted) {
    judge_network(problem, method, options, result);
  }
  return result;
}

std::shared_ptr<const Solution> restore_solution(const Problem& problem, const Archive& archive) {
  const std::string kind = archive.metadata.contains("kind") ? archive.metadata.at("kind") : "";
  if (kind == NetworkSolution::kKind) return NetworkSolution::restore(archive, problem.dimension());
  if (kind == kLeastSquaresKind) return restore_least_squares(problem, archive);
  throw InputError("it holds no solution of a kind that this version knows");
}

}  // namespace biritz
