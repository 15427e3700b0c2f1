#pragma once

#include <functional>
#include <optional>
#include <string>

#include "engine/machine/parallel.h"
#include "engine/machine/stopwatch.h"
#include "solvers/run/options.h"

namespace biritz {

/// Thrown out of the work of a `Run` that must end.
struct Stopped {
  bool is_interrupted = false;  ///< Otherwise the time ran out.

  [[nodiscard]] Outcome outcome() const {
    return is_interrupted ? Outcome::interrupted : Outcome::not_converged;
  }
  [[nodiscard]] const char* cause() const {
    return is_interrupted ? "interrupted" : "solver.max_seconds ran out";
  }
  /// Sets the outcome. Unless the result has a reason already, it gets the cause and then `when`.
  void cut_short(Result& result, const std::string& when) const;
};

/// The clock, the progress, the notes, the checkpoints and the result of one piece of work.
///
/// A method calls `poll` wherever it could stop with an answer. Work that is long in coming there
/// is stopped all the same, at any `stop_point`: at once on an interruption, and a second after
/// `max_seconds`. What catches `Stopped` has half a second to leave its answer.
class Run {
 public:
  /// Takes up `options.resume_from`, if any. Throws InputError if that is not a checkpoint.
  explicit Run(const SolveOptions& options, std::optional<double> limit = std::nullopt);

  /// With the thread count settled, and an `on_note` that keeps each note and passes it on once.
  [[nodiscard]] const SolveOptions& options() const { return options_; }
  [[nodiscard]] int threads() const { return options_.threads; }
  /// With those of the runs that this one resumes.
  [[nodiscard]] double seconds() const { return earlier_seconds_ + watch_.seconds(); }
  [[nodiscard]] double seconds_left() const { return max_seconds - watch_.seconds(); }
  /// Leaves out the time so far, which went on compiling kernels.
  void restart_clock() { watch_ = {}; }

  /// Saves a checkpoint if one is due, and reports the progress. Throws Stopped if the user asks,
  /// or unless more than `needed_seconds` are left. All ranks call it together, and stop together.
  void poll(double needed_seconds = 0);
  /// Ends the ranks' common work. Returns whether this is the rank that goes on.
  bool go_on_alone();

  /// Adds a row to the history, and shows it.
  void record(const HistoryRow& row);
  /// Saves a checkpoint now, and from now on whenever one is due.
  void save_checkpoints_of(std::function<Archive()> state);
  /// Saves the last checkpoint. The state is not asked for again.
  void end_checkpoints();

  /// Completes the result with the time.
  Result finish() &&;

  double max_seconds;
  Progress progress;  ///< The method keeps it up to date, but for its `seconds`.
  Result result;

 private:
  [[nodiscard]] bool is_unwanted();
  [[noreturn]] void stop();
  void poll_within_work();
  void save_checkpoint();

  SolveOptions options_;
  int requested_threads_;
  Stopwatch watch_;
  double earlier_seconds_ = 0;
  double last_checkpoint_ = 0;
  std::function<Archive()> state_;
  bool is_interrupted_ = false;
  double spared_until_ = 0;
  double seconds_to_spare_ = 0.5;
  PollScope within_work_{[this] { poll_within_work(); }};
};

}  // namespace biritz
