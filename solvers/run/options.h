#pragma once

#include <functional>
#include <optional>
#include <string>

#include "engine/device.h"
#include "engine/ranks/ranks.h"
#include "solvers/run/result.h"

namespace biritz {

struct Progress {
  std::int64_t step = 0;
  std::int64_t total_steps = 0;  ///< 0 for a method that does not know how long it will run.
  double seconds = 0;
  std::optional<double> seconds_left;
  std::optional<HistoryRow> last_test;
  std::optional<double> estimated_error;  ///< The best so far, in a run that stops by it.
};

struct SolveOptions {
  Device device;
  int threads = 0;
  bool eager = false;  ///< See `TrainingOptions::eager`.
  /// Judges a network by `exact` and makes no error estimate. Keeps the raw scale unless the file
  /// sets `normalize`.
  bool as_in_paper = false;
  /// Every one of them calls `solve` with the same problem and checkpoint. Rank 0 gets the result.
  Ranks ranks;

  /// Called several times a second. Returning false ends the run as `interrupted`.
  std::function<bool(const Progress&)> on_progress;
  /// Called before the first step, then every `checkpoint_seconds`, and when the run ends. It never
  /// gets a state that has diverged.
  std::function<void(const Archive&)> on_checkpoint;
  double checkpoint_seconds = 30;
  /// What `on_checkpoint` was last given in an earlier run of the same problem.
  const Archive* resume_from = nullptr;

  std::string design;  ///< For Adam: see `TrainingOptions::design`.
  Notify on_note;      ///< Hears each of `Result::notes` as it happens.
};

}  // namespace biritz
