#include "engine/machine/step_timing.h"

#include <algorithm>

#include "engine/machine/stopwatch.h"

namespace biritz {
namespace {

constexpr int kBatches = 9;
constexpr int kFewestBatches = 3;

double time_steps(const Advance& advance, std::int64_t steps) {
  const Stopwatch watch;
  advance(steps);
  return watch.seconds();
}

}  // namespace

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

double seconds_per_step(const Advance& advance, double budget_seconds) {
  // Finding the size of a batch also warms everything up.
  const double batch_seconds = budget_seconds / kBatches;
  std::int64_t steps = 1;
  double seconds = time_steps(advance, steps);
  while (seconds < batch_seconds / 2) seconds = time_steps(advance, steps *= 2);

  std::vector<double> times(
      std::clamp(static_cast<int>(budget_seconds / seconds), kFewestBatches, kBatches));
  std::ranges::generate(times, [&] { return time_steps(advance, steps); });
  return median_of(times) / static_cast<double>(steps);
}

}  // namespace biritz
