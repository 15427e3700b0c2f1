#include "solvers/geometry/quadrature.h"

#include <array>
#include <cmath>
#include <mutex>
#include <numbers>

namespace biritz {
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

std::vector<Node1d> crowded_gauss(double from, double to, int count) {
  using std::numbers::pi;
  std::vector<Node1d> nodes;
  for (const Node1d& node : gauss(count)) {
    nodes.push_back({std::lerp(from, to, (1 - std::cos(pi * node.at)) / 2),
                     (to - from) * node.weight * pi / 2 * std::sin(pi * node.at)});
  }
  return nodes;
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

}  // namespace biritz
