#include "apps/library/run/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "apps/library/html/html_report.h"
#include "apps/library/output/solution_files.h"
#include "engine/machine/parallel.h"
#include "solvers/estimate/comparison.h"
#include "solvers/run/run.h"

namespace biritz::app {

SolveOptions solve_options_for(const CommonOptions& common, const RunOptions& run,
                               Console& console) {
  return {.device = read_device(common.device),
          .threads = common.threads,
          .eager = run.eager,
          .ranks = common.ranks,
          .checkpoint_seconds = run.checkpoint_seconds,
          .design = run.design,
          .on_note = [&console](const std::string& note) { console.note_once(note); }};
}

Runner::Runner(const Problem& problem, SolveOptions options, const RunFolder* folder,
               const std::string& method, bool resume, Console& console)
    : problem_(&problem), options_(std::move(options)), console_(&console), folder_(folder) {
  if (folder == nullptr) return;
  model_path_ = folder->file(Output::model, method);
  checkpoint_path_ = folder->file(Output::checkpoint, method);
  // A model whose checkpoint is gone gets an error, as starting again would overwrite it.
  const bool has_begun =
      std::filesystem::exists(checkpoint_path_) || std::filesystem::exists(model_path_);
  if (!resume || !has_begun) return;
  resumed_ = load_checkpoint(checkpoint_path_, problem);
  folder->writer().adopt(checkpoint_path_);
  has_checkpoint_ = true;
  has_state_ = !resumed_.tensors.empty();
  console.note(fmt::format("Resuming from {}", checkpoint_path_.string()));
}

void Runner::compile_ahead() const {
  SolveOptions options = options_;
  if (!resumed_.tensors.empty()) options.resume_from = &resumed_;
  biritz::compile_ahead(*problem_, options);
}

Result Runner::run(ProgressDisplay& display, const Solver& solver,
                   const std::function<void()>& once_started) {
  SolveOptions options = options_;
  bool has_started = false;
  options.on_progress = [&](const Progress& progress) {
    if (!std::exchange(has_started, true) && once_started) once_started();
    display.update(progress);
    return !options_.on_progress || options_.on_progress(progress);
  };
  if (folder_ == nullptr) return solver(*problem_, options);
  if (has_state_) options.resume_from = &resumed_;
  options.on_checkpoint = [this](const Archive& state) { keep(state); };
  // A method that saves no state still gets a checkpoint, so --resume works alike for all.
  if (!has_checkpoint_) keep(Archive{});

  Result result = solver(*problem_, options);
  console_->clear_status();
  const bool interrupted = result.outcome == Outcome::interrupted;
  if (interrupted) report_interruption(result);
  // A run that started over must not replace a finished model with a part of one.
  if (result.solution && (has_state_ || !interrupted)) {
    save_model(folder_->writer(), model_path_, model_of(*problem_, result));
  }
  return result;
}

Report Runner::run_and_report(ProgressDisplay& display, const Solver& solver) {
  const Stopwatch watch;
  Report report{problem_, run(display, solver)};
  if (const auto words = disagreement_with_exact(*problem_, report.result)) {
    console_->warn(fmt::format("Warning: {}.", *words));
  }
  const double seconds_left = problem_->solver.max_seconds.value_or(INFINITY) - watch.seconds();
  const Run rest({.on_progress = options_.on_progress}, std::max(seconds_left, 0.0));
  bool wants_pictures = report.result.solution && report.result.outcome != Outcome::interrupted;
  try {
    complete(report, options_.threads);
  } catch (const Stopped& stopped) {
    stopped.cut_short(report.result, "before the report was complete");
    wants_pictures = false;
  }
  if (folder_ != nullptr) write_files(report, wants_pictures);
  return report;
}

void Runner::write_files(Report& report, bool with_pictures) const {
  report.folder = folder_->path().string();
  folder_->write(Output::result, json_text(to_json(report)));
  folder_->write(Output::history, kHistoryHeader + history_rows(report.result));
  std::vector<Picture> pictures;
  try {
    if (with_pictures) pictures = write_solution_files(report, *folder_, options_.threads);
  } catch (const Stopped& stopped) {
    console_->warn(fmt::format("Some pictures are missing: {}.", stopped.cause()));
    if (stopped.is_interrupted) stopped.cut_short(report.result, "while the pictures were drawn");
  }
  const PollScope undisturbed(nullptr);
  folder_->write(Output::report, html_report(report, pictures));
}

void Runner::keep(const Archive& state) {
  try {
    save_checkpoint(folder_->writer(), checkpoint_path_, *problem_, state);
    has_checkpoint_ = true;
    has_state_ = !state.tensors.empty();
    checkpoint_failure_.clear();
  } catch (const std::system_error& error) {
    // A run that can save nothing should not start. A later failure may pass, and stopping for it
    // would lose the steps since the last checkpoint.
    if (!has_state_) throw;
    if (checkpoint_failure_.empty()) {
      console_->warn(fmt::format(
          "Warning: {}. The last good checkpoint is kept, and the run goes on.", error.what()));
    }
    checkpoint_failure_ = error.what();
  }
}

void Runner::report_interruption(const Result& result) const {
  if (!checkpoint_failure_.empty()) {
    throw std::runtime_error(
        fmt::format("interrupted, and {}. --resume continues from the last good checkpoint",
                    checkpoint_failure_));
  }
  if (!has_state_) {
    console_->warn(
        fmt::format("Interrupted. {} keeps no state, so --resume starts it again.", result.method));
    return;
  }
  console_->warn(fmt::format(
      "Interrupted at step {} and saved in {}. To continue, give the same command with --resume.",
      result.steps, checkpoint_path_.string()));
}

}  // namespace biritz::app
