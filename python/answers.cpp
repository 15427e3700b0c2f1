#include "python/answers.h"

#include <nlohmann/json.hpp>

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
  SolveOptions options = app::solve_options_for(common, run, console);
  options.on_progress = [&](const Progress& /*shown_already*/) { return interpreter.poll(); };
  app::ProgressDisplay display(console, !common.out.empty());
  display.begin(check_solvable(problem, options));

  std::optional<app::RunFolder> folder;
  if (!common.out.empty())
    folder.emplace(common.out, "", std::vector<std::string>{""}, run.resume, console);
  app::Runner runner(problem, options, folder ? &*folder : nullptr, "", run.resume, console);
  const app::Report report = runner.run_and_report(display);
  return answer_from(report, app::to_json(report));
}

Answer answer_of(const Model& model) {
  const app::Report report = app::make_report(model.problem, result_of(model), 0);
  ordered_json result = app::to_json(report);
  for (const char* unknown : {"device", "path", "notes", "threads", "ranks", "steps", "seconds"}) {
    result[unknown] = nullptr;
  }
  return answer_from(report, result);
}

}  // namespace biritz::python
