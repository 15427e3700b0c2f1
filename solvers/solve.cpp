#include "solvers/solve.h"

#include <algorithm>

#include "engine/error.h"
#include "solvers/problem/problem.h"
#include "solvers/ritz/network_solution.h"
#include "solvers/ritz/ritz_setup.h"
#include "solvers/ritz/training_run.h"

namespace biritz {
namespace {

Method chosen_method(const Problem& problem) {
  if (problem.solver.method != Method::automatic) return problem.solver.method;
  const bool clamped = std::ranges::any_of(problem.conditions, [](const BoundaryCondition& c) {
    return c.type == ConditionType::clamped;
  });
  return clamped ? Method::fdrm : Method::fcdnn;
}

}  // namespace

std::string check_solvable(const Problem& problem, const SolveOptions& options) {
  const Method method = chosen_method(problem);
  const RitzSetup checked(problem, method, options);
  return std::string(name_of(method));
}

Result solve(const Problem& problem, const SolveOptions& options) {
  return train_ritz(problem, chosen_method(problem), options);
}

std::shared_ptr<const Solution> restore_solution(const Problem& problem, const Archive& archive) {
  const auto kind = archive.metadata.find("kind");
  if (kind != archive.metadata.end() && kind->second == NetworkSolution::kKind) {
    return NetworkSolution::restore(archive, problem.dimension());
  }
  throw InputError("it holds no solution of a kind that this version knows");
}

}  // namespace biritz
