#pragma once

#include <span>
#include <vector>

#include "solvers/geometry/curve.h"
#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {

struct AreaNode {
  Vec2 at;
  double weight = 0;
};

/// About `count` Gauss points between `from` and `to`, however many that is.
std::vector<Node1d> long_gauss(double from, double to, double count);

/// A rule for the products of two polynomials, of these degrees along x and y, over the region to
/// the left of the curves. That lies in a box about the origin, and so do all the nodes. The rule
/// is cut at the curves' ends and at the `rough` points, where an integrand need not be smooth.
std::vector<AreaNode> area_rule(std::span<const Curve> curves, std::vector<Vec2> rough,
                                Vec2 half_sides, Vec2 degrees);

}  // namespace biritz::fundamental
