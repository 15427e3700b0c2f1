#include "solvers/fundamental/analyses/polynomial_rule.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace biritz::fundamental {
namespace {

using std::numbers::pi;

/// Gauss points for each zero of the polynomials, and those that even the shortest interval gets.
constexpr double kPointsPerZero = 1.5;
constexpr double kSparePoints = 3;

/// How many points an interval needs. Polynomials crowd their zeros toward the sides of the box,
/// and less so toward an edge inside it.
double points_between(double from, double to, double half_side, double degree) {
  const auto angle = [&](double x) { return std::asin(std::clamp(x / half_side, -1.0, 1.0)); };
  const double share = (angle(to) - angle(from)) / pi;
  return kPointsPerZero * degree * std::pow(share, 0.75) + kSparePoints;
}

/// Beside a curve the height may go as the square root of x, which the cosine takes away.
std::vector<Node1d> nodes_across(double from, double to, double count, bool has_curves) {
  if (!has_curves) return long_gauss(from, to, count);
  std::vector<Node1d> nodes = long_gauss(0, pi, pi / 2 * count + kSparePoints);
  for (Node1d& node : nodes) {
    node = {std::lerp(from, to, (1 - std::cos(node.at)) / 2),
            node.weight * std::sin(node.at) * (to - from) / 2};
  }
  return nodes;
}

}  // namespace

std::vector<Node1d> long_gauss(double from, double to, double count) {
  const int panels = static_cast<int>(std::ceil(count / kMostGaussPoints));
  std::vector<double> breaks;
  for (int i = 0; i <= panels; ++i)
    breaks.push_back(std::lerp(from, to, (1 - std::cos(pi * i / panels)) / 2));
  return composite_gauss(breaks, static_cast<int>(std::ceil(count / panels)));
}

CellSamples polynomial_rule(const Area& area, Vec2 half_sides, Vec2 degrees) {
  return area_rule(
      area,
      [&](double from, double to, bool has_curves) {
        return nodes_across(from, to, points_between(from, to, half_sides.x, degrees.x),
                            has_curves);
      },
      [&](double /*x*/, double from, double to) {
        return long_gauss(from, to, points_between(from, to, half_sides.y, degrees.y));
      });
}

}  // namespace biritz::fundamental
