#pragma once

#include <span>
#include <vector>

namespace biritz {

struct Node1d {
  double at = 0;
  double weight = 0;
};

inline constexpr int kMostGaussPoints = 64;

/// The Gauss-Legendre rule on [0, 1].
std::span<const Node1d> gauss(int count);

/// That rule on each interval between the ascending `breaks`.
std::vector<Node1d> composite_gauss(std::span<const double> breaks, int count);

/// That rule, crowded toward both ends, where the integrand may have a square root.
std::vector<Node1d> crowded_gauss(double from, double to, int count);

/// Where `is_past` turns true between `before` and `after`, which may be in either order.
template <class Test>
double bisect(double before, double after, const Test& is_past) {
  for (int bit = 0; bit < 56; ++bit) {
    const double middle = (before + after) / 2;
    (is_past(middle) ? after : before) = middle;
  }
  return after;
}

}  // namespace biritz
