#include "apps/run/runner.h"

#include <fmt/core.h>

#include <stdexcept>
#include <system_error>

#include "apps/run/signals.h"

namespace biritz::app {
namespace {

std::string hardware_of(const SolveOptions& options) {
  if (options.device.kind == Device::Kind::cuda) return "a GPU";
  return fmt::format("{} with --threads {}", simd_target(), resolve_threads(options.threads));
}

}  // namespace

SolveOptions solve_options_for(const CommonOptions& common, const RunOptions& run,
                               Console& console) {
  const DeviceChoice choice = choose_device(common.device);
  if (!choice.note.empty()) console.note(choice.note);
  return {.device = choice.device,
          .threads = common.threads,
          .eager = run.eager,
          .checkpoint_seconds = run.checkpoint_seconds};
}

Runner::Runner(const Problem& problem, SolveOptions options, const RunFolder& folder,
               const std::string& method, bool resume, Console& console)
    : problem_(&problem),
      options_(std::move(options)),
      console_(&console),
      model_path_(folder.file(Output::model, method)),
      checkpoint_path_(folder.file(Output::checkpoint, method)) {
  if (!resume || !std::filesystem::exists(checkpoint_path_)) return;
  resumed_ = load_checkpoint(checkpoint_path_, problem);
  has_checkpoint_ = true;
  console.note(fmt::format("Resuming from {}", checkpoint_path_.string()));
  if (resumed_->hardware != hardware_of(options_)) {
    console.warn(fmt::format(
        "The run began on {} and goes on on {}, so its last digits may differ from those of a run "
        "left alone.",
        resumed_->hardware, hardware_of(options_)));
  }
}

Result Runner::run(ProgressDisplay& display) {
  SolveOptions options = options_;
  options.on_progress = [&](const Progress& progress) {
    display.update(progress);
    return !stop_requested();
  };
  options.on_checkpoint = [this](const Archive& state) { keep(state); };
  if (resumed_) options.resume_from = &resumed_->state;

  Result result = solve(*problem_, options);
  console_->clear_status();
  if (result.outcome == Outcome::interrupted) report_interruption(result);
  if (result.solution) {
    save_model(model_path_, *problem_, *result.solution,
               result.outcome == Outcome::converged ? "" : result.reason);
  }
  return result;
}

void Runner::keep(const Archive& state) {
  try {
    save_checkpoint(checkpoint_path_, *problem_, state, hardware_of(options_));
    has_checkpoint_ = true;
    checkpoint_failure_.clear();
  } catch (const std::system_error& error) {
    // A run that can save nothing should not start. A later failure may pass, and stopping for it
    // would lose the steps since the last checkpoint.
    if (!has_checkpoint_) throw;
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
  console_->warn(fmt::format(
      "Interrupted at step {} and saved in {}. To continue, give the same command with --resume.",
      result.steps, checkpoint_path_.string()));
}

}  // namespace biritz::app
