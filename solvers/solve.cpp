#include "solvers/solve.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <utility>

#include "engine/error.h"
#include "solvers/estimate/comparison.h"
#include "solvers/formula/spelling.h"
#include "solvers/methods.h"
#include "solvers/run/memory.h"

namespace biritz {

std::string check_solvable(const Problem& problem, const SolveOptions& options) {
  check_design_name(options.design);
  const Method& method = choose_method(problem, options.resume_from);
  if (!options.design.empty() &&
      (options.device.kind == Device::Kind::cpu || !method.compile_ahead)) {
    throw InputError(fmt::format("the design {} is for Adam on a GPU, and this run {}",
                                 options.design,
                                 method.compile_ahead ? "is on the CPU" : "does not use Adam"));
  }
  require_address_space(options.ranks.threads(options.threads));
  method.check(problem, options);
  return method.name;
}

Result solve(const Problem& problem, const SolveOptions& options) {
  const Method& method = choose_method(problem, options.resume_from);
  Run run(options, problem.solver.max_seconds);
  run.result.method = method.name;
  run.result.optimizer = method.optimizer;
  run.result.wording = method.wording;
  // The paper's examples hold the settings of all its methods.
  if (const auto keys = method.ignored_settings(problem); !keys.empty() && !options.as_in_paper) {
    run.options().on_note(fmt::format("{}{} ignores {} in \"solver\"", method.name,
                                      method.wording.by, in_words(keys)));
  }
  try {
    method.run(problem, run);
    compare_answer(problem, run.threads(), run.result);
  } catch (const Stopped& stopped) {
    stopped.cut_short(run.result, run.result.solution ? "before the answer was checked"
                                                      : "before there was an answer");
  }
  return std::move(run).finish();
}

Result solve_within(Run& run, Problem problem) {
  std::optional<double>& limit = problem.solver.max_seconds;
  if (run.seconds_left() < limit.value_or(INFINITY)) limit = run.seconds_left();
  SolveOptions options = run.options();
  options.resume_from = nullptr;
  options.on_checkpoint = nullptr;
  options.on_note = [&](const std::string& note) {
    run.options().on_note("for the error estimate, " + note);
  };
  Result result = solve(problem, options);
  if (result.outcome == Outcome::interrupted) throw Stopped{.is_interrupted = true};
  return result;
}

void compile_ahead(const Problem& problem, const SolveOptions& options) noexcept {
  try {
    const Method& method = choose_method(problem, options.resume_from);
    if (method.compile_ahead) method.compile_ahead(problem, options);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): see the header.
  }
}

std::shared_ptr<const Solution> restore_solution(const Problem& problem, const Archive& archive) {
  const auto method = std::ranges::find(methods(), archive.kind(), &Method::solution_kind);
  if (method != methods().end()) return method->restore(problem, archive);
  throw InputError("it holds no solution of a kind that this version knows");
}

}  // namespace biritz
