#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "solvers/solution.h"

namespace biritz::app {

/// Holds a run's latest state, and saves it from a thread of its own: periodically, as soon as the
/// program is asked to stop, and at the end.
///
/// mpirun kills its ranks a second after asking them to stop. By then the step in hand may not have
/// ended, and it never will if a rank has died.
class BackgroundSaver {
 public:
  using Save = std::function<void(const Archive&)>;

  BackgroundSaver(Save save, double period_seconds);

  /// The first state is saved before this returns, and only that may throw.
  void offer(const Archive& state);

 private:
  void watch(const std::stop_token& end);
  void save_latest();

  Save save_;
  double period_seconds_;
  bool has_saved_ = false;
  std::mutex mutex_;
  std::optional<Archive> unsaved_;
  std::jthread watcher_;
};

}  // namespace biritz::app
