#pragma once

#include <optional>

#include "engine/linalg/qr.h"
#include "engine/machine/stopwatch.h"
#include "solvers/solve.h"

namespace biritz::fundamental {

/// Thrown by `Monitor::poll` to abandon a level.
struct Stopped {
  bool interrupted = false;  ///< Otherwise the time ran out.
};

/// Thrown where a level would take more points, time or memory than is allowed.
struct TooLarge {};

/// Keeps the time of one solve, and reports its progress.
class Monitor {
 public:
  Monitor(const SolveOptions& options, std::optional<double> max_seconds)
      : options_(options),
        max_seconds_(max_seconds),
        fit_place_{options.device, options.on_note, [this] { poll(); }} {}

  [[nodiscard]] double seconds() const { return watch_.seconds(); }
  [[nodiscard]] bool is_out_of_time() const { return max_seconds_ && seconds() >= *max_seconds_; }
  [[nodiscard]] const SolveOptions& options() const { return options_; }
  FitPlace& fit_place() { return fit_place_; }

  /// To be called between pieces of work. The time runs out only once there is an answer to give.
  void poll() const;
  void finish_level(const HistoryRow& row) { last_ = row; }

 private:
  const SolveOptions& options_;
  std::optional<double> max_seconds_;
  std::optional<HistoryRow> last_;
  FitPlace fit_place_;
  Stopwatch watch_;
};

}  // namespace biritz::fundamental
