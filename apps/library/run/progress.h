#pragma once

#include <string>

#include "apps/library/run/console.h"
#include "solvers/solve.h"

namespace biritz::app {

/// A bar on a terminal. In a log, lines that come less often as the run goes on.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(Console& console, bool has_checkpoints = true)
      : console_(&console), has_checkpoints_(has_checkpoints) {}

  /// Starts on another run. `work_ratio` is the work of this run and of those that will follow it,
  /// over this run's. If all that will take long, the display says so, once.
  void begin(std::string label, double work_ratio = 1);
  void update(const Progress& progress);

 private:
  void announce_if_long(const Progress& progress);

  Console* console_;
  bool has_checkpoints_;
  std::string label_;
  double work_ratio_ = 1;
  bool announced_ = false;
  double next_line_seconds_ = 0;
};

}  // namespace biritz::app
