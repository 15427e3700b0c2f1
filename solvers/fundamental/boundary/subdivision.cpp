#include "solvers/fundamental/boundary/subdivision.h"

#include <algorithm>
#include <cmath>

#include "solvers/fundamental/setup/refusals.h"

namespace biritz::fundamental {

std::vector<double> divide(double from, double to, const std::function<double(double)>& spacing) {
  // March in quarters of the spacing, and then share the quarters out evenly.
  constexpr int kStepsPerInterval = 4;
  constexpr std::size_t kMostSteps = 100'000;
  const double least_step = 1e-14 * std::max(std::abs(from), std::abs(to));
  std::vector<double> marks{from};
  double steps = 0;
  while (marks.back() < to) {
    if (marks.size() > kMostSteps) throw TooLarge{};
    const double step = std::max(spacing(marks.back()) / kStepsPerInterval, least_step);
    steps += std::min(1.0, (to - marks.back()) / step);
    marks.push_back(marks.back() + step);
  }
  const int count = std::max(1, static_cast<int>(std::ceil(steps / kStepsPerInterval - 0.05)));
  std::vector<double> breaks{from};
  for (int i = 1; i < count; ++i) {
    const double place = steps * i / count;
    const auto whole = static_cast<std::size_t>(place);
    breaks.push_back(std::lerp(marks[whole], marks[whole + 1], place - std::floor(place)));
  }
  breaks.push_back(to);
  return breaks;
}

}  // namespace biritz::fundamental
