#include "solvers/fundamental/basis/quadrature.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <numbers>

#include "solvers/fundamental/monitor.h"

namespace biritz::fundamental {
namespace {

/// Newton's method on the Legendre polynomial of this degree.
std::vector<Node1d> compute_gauss(int count) {
  std::vector<Node1d> rule;
  for (int root = 0; root < count; ++root) {
    double x = -std::cos(std::numbers::pi * (root + 0.75) / (count + 0.5));
    double slope = 1;
    for (int step = 0; step < 6; ++step) {
      const double value = std::legendre(count, x);
      slope = count * (x * value - std::legendre(count - 1, x)) / (x * x - 1);
      x -= value / slope;
    }
    rule.push_back({(1 + x) / 2, 1 / ((1 - x * x) * slope * slope)});
  }
  return rule;
}

}  // namespace

std::span<const Node1d> gauss(int count) {
  static std::array<std::once_flag, kMostGaussPoints + 1> computed;
  static std::array<std::vector<Node1d>, kMostGaussPoints + 1> rules;
  std::call_once(computed.at(count), [count] { rules[count] = compute_gauss(count); });
  return rules[count];
}

std::vector<Node1d> composite_gauss(std::span<const double> breaks, int count) {
  std::vector<Node1d> nodes;
  for (std::size_t i = 1; i < breaks.size(); ++i) {
    const double width = breaks[i] - breaks[i - 1];
    for (const Node1d& node : gauss(count)) {
      nodes.push_back({breaks[i - 1] + width * node.at, width * node.weight});
    }
  }
  return nodes;
}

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

double bisect(double before, double after, const std::function<bool(double)>& is_past) {
  for (int bit = 0; bit < 56; ++bit) {
    const double middle = (before + after) / 2;
    (is_past(middle) ? after : before) = middle;
  }
  return after;
}

}  // namespace biritz::fundamental
