#include "python/answers.h"

#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "apps/cli/commands/solve.h"
#include "apps/library/run/runner.h"
#include "engine/error.h"

namespace biritz::python {
namespace {

using nlohmann::ordered_json;

void check_options(const app::CommonOptions& common, const app::RunOptions& run) {
  if (!(run.checkpoint_seconds >= 0)) throw InputError("checkpoint_seconds: expected 0 or more");
  if (run.resume && common.out.empty()) {
    throw InputError("resume: name the folder of the run's checkpoint with out");
  }
}

/// A sweep of many solves hears each note about the device only once.
SolveOptions options_for(const app::CommonOptions& common, const app::RunOptions& run,
                         app::Console& console) {
  static std::mutex mutex;
  static std::set<std::string> told;
  SolveOptions options = app::solve_options_for(common, run, console);
  options.on_note = [&](const std::string& note) {
    if (common.quiet) return;
    std::unique_lock lock(mutex);
    const bool is_new = told.insert(note).second;
    lock.unlock();  // The console waits for Python's lock.
    if (is_new) console.note(note);
  };
  return options;
}

ordered_json history_json(const Result& result) {
  const ordered_json none = ordered_json::array();
  ordered_json columns{{"step", none}, {"seconds", none}, {"loss", none}, {"rel", none}};
  for (const HistoryRow& row : result.history) {
    columns["step"].push_back(row.step);
    columns["seconds"].push_back(row.seconds);
    columns["loss"].push_back(row.loss);
    columns["rel"].push_back(row.rel ? ordered_json(*row.rel) : ordered_json());
  }
  return columns;
}

Answer answer_from(const app::Report& report, const ordered_json& result) {
  Answer answer{.json = app::json_text({{"problem", ordered_json::parse(report.problem->text)},
                                        {"result", result},
                                        {"history", history_json(report.result)}})};
  if (report.result.solution) answer.model = model_of(*report.problem, report.result);
  return answer;
}

}  // namespace

Answer solve_problem(const Problem& problem, const app::CommonOptions& common,
                     const app::RunOptions& run, app::Console& console, Interpreter& interpreter) {
  check_options(common, run);
  SolveOptions options = options_for(common, run, console);
  app::ProgressDisplay display(console, !common.out.empty());
  display.begin(check_solvable(problem, options));

  app::Report report{};
  if (common.out.empty()) {
    options.on_progress = [&](const Progress& progress) {
      display.update(progress);
      return interpreter.poll();
    };
    report = app::make_report(problem, solve(problem, options), options.threads);
  } else {
    options.on_progress = [&](const Progress& /*shown_already*/) { return interpreter.poll(); };
    const app::RunFolder folder(common.out, "", {""}, run.resume, console);
    report = app::solve_into(folder, problem, options, run.resume, display, console);
  }
  app::warn_if_exact_disagrees(report, console);
  return answer_from(report, app::to_json(report));
}

Answer load_answer(const std::filesystem::path& path) {
  const Model model = load_model(app::model_file(path));
  const app::Report report = app::make_report(model.problem, result_of(model), 0);
  ordered_json result = app::to_json(report);
  for (const char* unknown : {"device", "path", "notes", "threads", "ranks", "steps", "seconds"}) {
    result[unknown] = nullptr;
  }
  return answer_from(report, result);
}

}  // namespace biritz::python
