#pragma once

#include <functional>
#include <span>
#include <vector>

namespace biritz::fundamental {

struct Node1d {
  double at = 0;
  double weight = 0;
};

inline constexpr int kMostGaussPoints = 64;

/// The Gauss-Legendre rule on [0, 1].
std::span<const Node1d> gauss(int count);

/// That rule on each interval between the ascending `breaks`.
std::vector<Node1d> composite_gauss(std::span<const double> breaks, int count);

/// Divides [from, to] into the fewest intervals that are, to within a few per cent, no longer than
/// `spacing` where they lie. The result has both ends. Throws TooLarge for tens of thousands.
std::vector<double> divide(double from, double to, const std::function<double(double)>& spacing);

/// Where `is_past` turns true between `before` and `after`, which may be in either order.
double bisect(double before, double after, const std::function<bool(double)>& is_past);

}  // namespace biritz::fundamental
