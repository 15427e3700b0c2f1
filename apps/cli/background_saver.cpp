#include "apps/cli/background_saver.h"

#include <chrono>
#include <utility>

#include "apps/cli/signals.h"
#include "engine/machine/stopwatch.h"

namespace biritz::app {

BackgroundSaver::BackgroundSaver(Save save, double period_seconds)
    : save_(std::move(save)),
      period_seconds_(period_seconds),
      watcher_([this](const std::stop_token& end) { watch(end); }) {}

void BackgroundSaver::offer(const Archive& state) {
  if (!std::exchange(has_saved_, true)) return save_(state);
  Archive copy = state.copy();
  const std::scoped_lock lock(mutex_);
  unsaved_ = std::move(copy);
}

void BackgroundSaver::watch(const std::stop_token& end) {
  for (Stopwatch age; !end.stop_requested();) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (age.seconds() < period_seconds_ && !stop_requested()) continue;
    save_latest();
    age = {};
  }
  save_latest();
}

void BackgroundSaver::save_latest() {
  std::unique_lock lock(mutex_);
  const std::optional<Archive> state = std::exchange(unsaved_, std::nullopt);
  lock.unlock();
  if (state) save_(*state);
}

}  // namespace biritz::app
