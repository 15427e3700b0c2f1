#include "solvers/solve.h"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "engine/error.h"
#include "solvers/approach.h"
#include "solvers/estimate/comparison.h"
#include "solvers/estimate/verdict.h"
#include "solvers/fundamental/least_squares.h"
#include "solvers/neural/energy/ritz_setup.h"
#include "solvers/neural/energy/training_run.h"
#include "solvers/neural/network_solution.h"
#include "solvers/neural/residual/newton_run.h"
#include "solvers/problem/audit/line_loads.h"
#include "solvers/problem/problem.h"

namespace biritz {
namespace {

bool is_adam(Method method, Optimizer optimizer) {
  return method != Method::least_squares && optimizer != Optimizer::gauss_newton;
}

Result run_and_judge(const Problem& problem, const SolveOptions& options) {
  const auto [method, optimizer] = choose_approach(problem, options.resume_from);
  // Least squares and the verdict are rank 0's work alone.
  const bool is_first = options.ranks.rank() == 0;
  if (method == Method::least_squares)
    return is_first ? solve_least_squares(problem, options) : Result{};

  check_loads_have_area(problem);
  const bool by_newton = optimizer == Optimizer::gauss_newton;
  Result result =
      by_newton ? train_newton(problem, method, options) : train_ritz(problem, method, options);
  result.optimizer = optimizer;
  if (is_first && result.solution && result.outcome != Outcome::interrupted) {
    Problem judged = problem;
    if (by_newton) judged.solver.tolerance = newton_tolerance(problem);
    if (options.as_in_paper) {
      judge_by_true_error(judged, method, result);
    } else {
      judge_network(judged, method, options, result);
    }
  }
  return result;
}

}  // namespace

std::string check_solvable(const Problem& problem, const SolveOptions& options) {
  check_design_name(options.design);
  const auto [method, optimizer] = choose_approach(problem, options.resume_from);
  if (!options.design.empty() &&
      (options.device.kind == Device::Kind::cpu || !is_adam(method, optimizer))) {
    throw InputError(
        fmt::format("the design {} is for Adam on a GPU, and this run {}", options.design,
                    is_adam(method, optimizer) ? "is on the CPU" : "does not use Adam"));
  }
  if (method != Method::least_squares) check_loads_have_area(problem);
  if (method == Method::least_squares) {
    check_least_squares(problem);
  } else if (optimizer == Optimizer::gauss_newton) {
    check_newton(problem, method, options.device);
  } else {
    const RitzSetup checked(problem, method, options);
  }
  return std::string(name_of(method));
}

Result solve(const Problem& problem, const SolveOptions& options) {
  std::vector<std::string> notes;
  SolveOptions noting = options;
  noting.on_note = [&](const std::string& note) {
    if (std::ranges::count(notes, note) > 0) return;
    notes.push_back(note);
    if (options.on_note) options.on_note(note);
  };
  Result result = run_and_judge(problem, noting);
  compare_answer(problem, options.threads, result);
  result.notes = std::move(notes);
  return result;
}

void compile_ahead(const Problem& problem, const SolveOptions& options) noexcept {
  try {
    const auto [method, optimizer] = choose_approach(problem, options.resume_from);
    if (!is_adam(method, optimizer)) return;
    const RitzSetup setup(problem, method, options);
    Trainer::compile_ahead(setup.loss(), setup.solver->networks(), setup.training);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): see the header.
  }
}

std::shared_ptr<const Solution> restore_solution(const Problem& problem, const Archive& archive) {
  const std::string kind = archive.kind();
  if (kind == NetworkSolution::kKind) return NetworkSolution::restore(archive, problem.dimension());
  if (kind == kLeastSquaresKind) return restore_least_squares(problem, archive);
  throw InputError("it holds no solution of a kind that this version knows");
}

}  // namespace biritz
