#pragma once

#include <vector>

#include "engine/machine/stopwatch.h"
#include "solvers/solution.h"
#include "solvers/solve.h"

namespace biritz {

/// The clock, the history, the checkpoints and the progress of a run, under either optimiser.
class RunLog {
 public:
  /// Takes up `options.resume_from`, if any. Throws InputError if that is not a checkpoint.
  explicit RunLog(const SolveOptions& options);

  /// The options, with the thread count settled.
  [[nodiscard]] const SolveOptions& options() const { return options_; }

  /// Reads the clock, which gives the same on all ranks. Returns the seconds since `start`.
  double tick();
  void start() { watch_ = {}; }
  /// At the last tick, with those of the runs that this one resumes.
  [[nodiscard]] double seconds() const { return earlier_seconds_ + elapsed_; }

  void record(const HistoryRow& row) { history_.push_back(row); }

  [[nodiscard]] bool is_checkpoint_due() const;
  /// Adds the log to the optimiser's state, and hands that over.
  void save_checkpoint(Archive state);

  /// Returns whether all ranks want the run to go on.
  [[nodiscard]] bool report(Progress progress) const;

  /// Fills in the threads, the ranks, the time and the history.
  void complete(Result& result) const;

 private:
  SolveOptions options_;
  std::vector<HistoryRow> history_;
  double earlier_seconds_ = 0;
  double elapsed_ = 0;
  double last_checkpoint_ = 0;
  Stopwatch watch_;
};

}  // namespace biritz
