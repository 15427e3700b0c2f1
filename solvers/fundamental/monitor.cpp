#include "solvers/fundamental/monitor.h"

namespace biritz::fundamental {

void Monitor::poll() const {
  const Progress progress{
      .step = last_ ? last_->step : 0, .seconds = seconds(), .last_test = last_};
  if (options_.on_progress && !options_.on_progress(progress)) throw Stopped{.interrupted = true};
  if (last_ && is_out_of_time()) throw Stopped{};
}

}  // namespace biritz::fundamental
