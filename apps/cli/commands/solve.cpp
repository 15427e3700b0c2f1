#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "apps/cli/commands/commands.h"
#include "apps/cli/helper_ranks.h"
#include "apps/cli/signals.h"
#include "apps/library/run/problem_input.h"
#include "apps/library/run/runner.h"

namespace biritz::app {

int run_solve(const std::string& problem_path, const RunOptions& run, const CommonOptions& common) {
  Console console(common.quiet);
  const Problem problem =
      load_problem(problem_path, std::nullopt, common.overrides, run.resume, console);
  SolveOptions options = solve_options_for(common, run, console);
  const std::string method = check_solvable(problem, options);

  catch_stop_signals();
  options.on_progress = until_signal;
  const RunFolder folder(common.out, std::filesystem::path(problem_path).stem(), {""}, run.resume,
                         console);
  ProgressDisplay display(console);
  display.begin(method);
  Runner runner(problem, options, &folder, "", run.resume, console);
  const Report report = runner.run_and_report(display, solve_on_ranks);
  print_output(common.json ? json_text(to_json(report))
                           : fmt::format("{}\nFiles are in {}\n", summary(report), report.folder));

  const Result& result = report.result;
  if (common.json) {
    for (const Warning& warning : report.warnings) console.warn(warning_line(warning));
  }
  if (result.outcome == Outcome::converged) return kExitSuccess;
  if (result.outcome == Outcome::interrupted) return kExitInterrupted;
  console.warn(fmt::format("Not converged: {}", result.reason));
  return kExitNotConverged;
}

}  // namespace biritz::app
