#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "apps/cli/background_compiler.h"
#include "apps/cli/commands/commands.h"
#include "apps/cli/commands/paper.h"
#include "apps/cli/helper_ranks.h"
#include "apps/cli/signals.h"
#include "apps/library/output/figures.h"
#include "apps/library/output/report.h"
#include "apps/library/output/text_table.h"
#include "apps/library/run/runner.h"
#include "engine/error.h"
#include "solvers/formula/spelling.h"
#include "solvers/methods.h"
#include "solvers/storage/model_file.h"

namespace biritz::app {
namespace {

/// As it was asked for, so possibly "auto".
std::string method_of(const Problem& problem) { return problem.solver.method; }

/// The paper writes its methods in capitals.
std::string label_of(const Problem& problem) {
  std::string label = method_of(problem);
  if (paper_method(label) == nullptr) return label;
  for (char& letter : label) letter = static_cast<char>(std::toupper(letter));
  return label;
}

/// The examples' settings are for the paper's optimiser, which has no tolerance to meet.
bool has_own_optimizer(const std::string& optimizer) {
  return !optimizer.empty() && optimizer != kDefaultOptimizer;
}

Problem example_for(int example, const std::string& method, std::vector<std::string> overrides) {
  overrides.push_back("solver.method=" + method);
  Problem with_recipe = read_example(example, overrides);
  overrides.insert(overrides.begin(), "solver={}");
  Problem bare = read_example(example, overrides);
  return has_own_optimizer(choose_method(bare).optimizer) ? bare : with_recipe;
}

/// The example once for each method.
std::vector<Problem> problems_for(const ReproduceOptions& options, const CommonOptions& common) {
  if (options.example < 1 || options.example > kExampleCount) {
    throw InputError(
        "reproduce needs --example with 1 (a square), 2 (a hexagram), 3 (a cube with holes) or 4 "
        "(a cube in eight dimensions). For a short run, try --example 1 --steps 1000");
  }
  std::vector<std::string> methods = options.methods;
  if (methods.empty()) {
    for (const NetworkMethod& method : kPaperMethods) methods.emplace_back(method.name);
  }
  std::vector<Problem> problems;
  for (const std::string& method : methods) {
    Problem problem = example_for(options.example, method, common.overrides);
    if (!problem.exact) throw InputError("--set: reproduce needs the example's exact solution");
    if (std::ranges::count(problems, method_of(problem), method_of) > 0) continue;
    problems.push_back(std::move(problem));
  }
  return problems;
}

/// Gives each method that has a checkpoint the recipe in it. The options still have to fit.
void adopt_saved_recipes(std::vector<Problem>& problems, int example, const CommonOptions& common,
                         const RunFolder& folder) {
  for (Problem& problem : problems) {
    const std::filesystem::path checkpoint = folder.file(Output::checkpoint, method_of(problem));
    if (!std::filesystem::exists(checkpoint)) continue;
    std::vector<std::string> overrides = recipe_of(problem_of_checkpoint(checkpoint));
    overrides.insert(overrides.end(), common.overrides.begin(), common.overrides.end());
    problem = example_for(example, method_of(problem), overrides);
  }
}

/// See `ProgressDisplay`.
double work_ratio(const std::vector<Problem>& problems, std::size_t current) {
  const double own = relative_work(problems[current]);
  double remaining = 0;
  for (std::size_t i = current; i < problems.size(); ++i) remaining += relative_work(problems[i]);
  return own > 0 ? remaining / own : 1;
}

std::string rel_text(const Result& result) {
  if (result.outcome == Outcome::diverged) return "diverged";
  return result.rel ? fmt::format("{:.2e}", *result.rel) : "-";
}

std::string comparison(int example, const std::vector<Report>& reports) {
  std::vector<TextRow> rows{{"Method", "Steps", "REL", "Paper's REL", "Time", "Paper's time"}};
  std::vector<std::string> unconverged;
  for (const Report& report : reports) {
    const Problem* problem = report.problem;
    const Result& result = report.result;
    const auto paper = paper_figures(example, problem->solver.method);
    if (result.outcome != Outcome::converged) unconverged.push_back(label_of(*problem));
    const bool chosen = problem->solver.method == kAutomaticMethod;
    rows.push_back({label_of(*problem) + (chosen ? " (" + result.method + ")" : ""),
                    std::to_string(result.steps), rel_text(result),
                    paper ? fmt::format("{:.2e}", paper->rel) : "-",
                    format_duration(result.seconds),
                    paper ? fmt::format("{:.2f} h", paper->hours) : "-"});
  }
  return fmt::format(
      "Example {} ({})\n\n{}\nREL is Σ(ũ − u)²/Σu², the square of the relative L2 error.\n"
      "The paper ran {} steps on an RTX 2080 Ti.\n{}",
      example, describe_hardware(reports.front().result), format_table(rows), kPaperSteps,
      unconverged.empty() ? "" : fmt::format("NOT CONVERGED: {}.\n", in_words(unconverged)));
}

std::string results_json(int example, const std::vector<Report>& reports, const RunFolder& folder) {
  using nlohmann::ordered_json;
  ordered_json results = ordered_json::array();
  for (const Report& report : reports) {
    const auto paper = paper_figures(example, report.problem->solver.method);
    ordered_json result = {{"example", example}};
    result.update(to_json(report));
    result["paper_rel"] = paper ? ordered_json(paper->rel) : ordered_json();
    result["paper_hours"] = paper ? ordered_json(paper->hours) : ordered_json();
    result["out"] = folder.path().string();
    results.push_back(std::move(result));
  }
  return json_text(results);
}

std::string history_csv(const std::vector<Report>& reports) {
  std::string text = std::string("method,") + kHistoryHeader;
  for (const Report& report : reports) {
    text += history_rows(report.result, method_of(*report.problem) + ",");
  }
  return text;
}

/// The error map of the latest method, and the figures that belong to all.
void write_paper_figures(int example, const std::vector<Report>& reports, const RunFolder& folder,
                         int threads) {
  const Problem& problem = *reports.back().problem;
  const Result& result = reports.back().result;
  const auto title = [&](const std::string& what) {
    return fmt::format("Example {}: {}", example, what);
  };

  std::vector<History> histories;
  histories.reserve(reports.size());
  for (const Report& report : reports)
    histories.push_back({label_of(*report.problem), &report.result});
  const std::string of_whom = reports.size() == 1 ? "REL of " + label_of(problem) : "REL";
  std::vector<Figure> figures{
      {file_name(Output::convergence_picture), [&] {
         return draw_convergence({title(of_whom), "Σ(ũ − u)²/Σu² on the test points"}, histories);
       }}};

  const View view(problem.domain);
  Columns columns;
  if (result.solution) {
    columns = FieldEvaluator(problem, *result.solution, {"error"})(view.mesh().nodes, threads);
    figures.push_back({file_name(Output::exact_picture), [&] {
                         return view.draw(
                             {.heading = {title("the exact solution")}, .value_name = "u"},
                             find_column(columns, "exact")->values);
                       }});
    figures.push_back({file_name(Output::error_picture, method_of(problem)), [&] {
                         return draw_error(
                             view,
                             {title("the error of " + label_of(problem)),
                              fmt::format("REL {} after {} steps", rel_text(result), result.steps),
                              result.outcome == Outcome::converged ? "" : "NOT CONVERGED"},
                             find_column(columns, "error")->values);
                       }});
  }
  write_figures(figures, folder, threads);
}

}  // namespace

int run_reproduce(const ReproduceOptions& options, const RunOptions& run,
                  const CommonOptions& common) {
  Console console(common.quiet);
  std::vector<Problem> problems = problems_for(options, common);
  SolveOptions solve_options = solve_options_for(common, run, console);
  solve_options.as_in_paper = true;
  for (const Problem& problem : problems) check_solvable(problem, solve_options);

  catch_stop_signals();
  solve_options.on_progress = until_signal;
  std::vector<std::string> methods(problems.size());
  std::ranges::transform(problems, methods.begin(), method_of);
  const RunFolder folder(common.out, fmt::format("example{}", options.example), methods, run.resume,
                         console);
  if (run.resume) adopt_saved_recipes(problems, options.example, common, folder);
  // All are made first, so that a checkpoint that does not fit is found before any training.
  std::vector<Runner> runners;
  runners.reserve(problems.size());
  for (const Problem& problem : problems) {
    runners.emplace_back(problem, solve_options, &folder, method_of(problem), run.resume, console);
  }

  BackgroundCompiler compiler(runners, common.threads);
  ProgressDisplay display(console);
  std::vector<Report> reports;
  int status = kExitSuccess;
  for (std::size_t i = 0; i < problems.size() && status != kExitInterrupted; ++i) {
    const std::string label = label_of(problems[i]);
    display.begin(label, work_ratio(problems, i));
    // Not sooner, as a method has its own kernels to compile first.
    const auto compile_later_methods = [&] { compiler.start_from(i + 1); };
    reports.push_back(make_report(problems[i],
                                  runners[i].run(display, solve_on_ranks, compile_later_methods),
                                  common.threads));
    const Result& result = reports.back().result;

    // The files are kept up to date, as the next method may take hours.
    folder.write(Output::result, results_json(options.example, reports, folder));
    folder.write(Output::history, history_csv(reports));
    folder.write(Output::table, comparison(options.example, reports));
    if (result.outcome == Outcome::interrupted) {
      status = kExitInterrupted;
      continue;
    }
    write_paper_figures(options.example, reports, folder, common.threads);
    if (result.outcome == Outcome::diverged) {
      console.warn(fmt::format("{} diverged: {}", label, result.reason));
      status = kExitNotConverged;
    } else if (result.outcome == Outcome::not_converged && has_own_optimizer(result.optimizer)) {
      console.warn(fmt::format("{} missed its tolerance: {}", label, result.reason));
      status = kExitNotConverged;
    } else {
      console.note(fmt::format("{:<5} done: REL {} in {}", label, rel_text(result),
                               format_duration(result.seconds)));
      // No failure of the command: the paper's own table has such errors.
      if (result.outcome == Outcome::not_converged) {
        console.warn(fmt::format("{} has not converged: {}", label, result.reason));
      }
    }
  }

  print_output(common.json
                   ? results_json(options.example, reports, folder)
                   : fmt::format("{}\nFiles are in {}\n", comparison(options.example, reports),
                                 folder.path().string()));
  return status;
}

}  // namespace biritz::app
