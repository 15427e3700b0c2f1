#include "apps/cli/commands/solve.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/commands/commands.h"
#include "apps/library/output/solution_files.h"
#include "apps/library/run/problem_input.h"
#include "apps/library/run/runner.h"
#include "apps/library/run/signals.h"
#include "solvers/estimate/comparison.h"

namespace biritz::app {

Report solve_into(const RunFolder& folder, const Problem& problem, const SolveOptions& options,
                  bool resume, ProgressDisplay& display, Console& console) {
  Runner runner(problem, options, folder, "", resume, console);
  Report report = make_report(problem, runner.run(display), options.threads);
  report.folder = folder.path().string();

  const Result& result = report.result;
  folder.write(Output::result, json_text(to_json(report)));
  folder.write(Output::history, kHistoryHeader + history_rows(result));
  if (result.solution && result.outcome != Outcome::interrupted) {
    write_solution_files(report, folder, options.threads);
  }
  return report;
}

void warn_if_exact_disagrees(const Report& report, Console& console) {
  if (const auto words = disagreement_with_exact(*report.problem, report.result)) {
    console.warn(fmt::format("Warning: {}.", *words));
  }
}

int run_solve(const std::string& problem_path, const RunOptions& run, const CommonOptions& common) {
  Console console(common.quiet);
  const Problem problem =
      load_problem(problem_path, std::nullopt, common.overrides, run.resume, console);
  const SolveOptions options = solve_options_for(common, run, console);
  const std::string method = check_solvable(problem, options);

  catch_stop_signals();
  const RunFolder folder(common.out, std::filesystem::path(problem_path).stem(), {""}, run.resume,
                         console);
  ProgressDisplay display(console);
  display.begin(method);
  const Report report = solve_into(folder, problem, options, run.resume, display, console);
  print_output(common.json ? json_text(to_json(report))
                           : fmt::format("{}\nFiles are in {}\n", summary(report), report.folder));

  const Result& result = report.result;
  if (common.json) {
    for (const Warning& warning : report.warnings) console.warn(warning_line(warning));
  }
  warn_if_exact_disagrees(report, console);
  if (result.outcome == Outcome::converged) return kExitSuccess;
  if (result.outcome == Outcome::interrupted) return kExitInterrupted;
  console.warn(fmt::format("Not converged: {}", result.reason));
  return kExitNotConverged;
}

}  // namespace biritz::app
