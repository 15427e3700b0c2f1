#include "apps/library/run/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace biritz::app {
namespace {

constexpr double kLongRunSeconds = 180;
constexpr double kShortRunSeconds = 60;
constexpr double kSteadySeconds = 1;  // The pace of a run's first moments says little.
constexpr int kBarWidth = 20;

std::string bar(double share) {
  std::string text;
  for (int i = 0; i < kBarWidth; ++i) text += i + 0.5 < share * kBarWidth ? "█" : "░";
  return text + " ";
}

std::string describe(const Progress& progress, bool with_bar) {
  std::string line = fmt::format("step {}", progress.step);
  if (progress.total_steps > 0) {
    const double share = static_cast<double>(progress.step) / progress.total_steps;
    line = fmt::format("{}{:3.0f}%  {}/{}", with_bar ? bar(share) : "", std::floor(100 * share),
                       line, progress.total_steps);
  }
  if (const auto& test = progress.last_test) {
    line += test->rel ? fmt::format("  REL {:.2e}", *test->rel)
                      : fmt::format("  loss {:.4g}", test->loss);
  }
  if (const auto& error = progress.estimated_error) {
    line += fmt::format("  estimated L2 error {:.1e}", *error);
  }
  return line + (progress.seconds_left
                     ? fmt::format("  {} left", format_duration(*progress.seconds_left))
                     : fmt::format("  {} so far", format_duration(progress.seconds)));
}

}  // namespace

void ProgressDisplay::begin(std::string label, double work_ratio) {
  label_ = std::move(label);
  work_ratio_ = work_ratio;
  next_line_seconds_ = 0;
}

void ProgressDisplay::update(const Progress& progress) {
  announce_if_long(progress);
  if (!console_->is_terminal()) {
    const bool worth_a_line = progress.seconds_left || progress.seconds >= kSteadySeconds;
    if (!worth_a_line || progress.seconds < next_line_seconds_) return;
    next_line_seconds_ = progress.seconds + std::clamp(progress.seconds / 4, 5.0, 300.0);
  }
  console_->status(fmt::format("{:<5} {}", label_, describe(progress, console_->is_terminal())));
}

void ProgressDisplay::announce_if_long(const Progress& progress) {
  if (announced_ || progress.total_steps == 0 || progress.step == 0 ||
      progress.seconds < kSteadySeconds)
    return;
  // Where one step takes seconds, the first is guide enough.
  const double at_this_pace =
      progress.seconds * (progress.total_steps - progress.step) / progress.step;
  const double whole =
      (progress.seconds + progress.seconds_left.value_or(at_this_pace)) * work_ratio_;
  const double left = whole - progress.seconds;
  if (left < kLongRunSeconds) return;
  announced_ = true;

  const double quick_steps = std::max(1.0, progress.total_steps * kShortRunSeconds / whole);
  const double unit = std::pow(10.0, std::floor(std::log10(quick_steps)));
  console_->warn(fmt::format(
      "This will take about {}. For a rougher result in about a minute, add --steps {:.0f}. {}",
      format_duration(left), std::round(quick_steps / unit) * unit,
      has_checkpoints_ ? "Ctrl-C saves the run, and --resume continues it."
                       : "Without a folder for --out, Ctrl-C loses the run."));
}

}  // namespace biritz::app
