#pragma once

#include "solvers/fundamental/loads/area_rule.h"

namespace biritz::fundamental {

/// About `count` Gauss points between `from` and `to`, however many that is.
std::vector<Node1d> long_gauss(double from, double to, double count);

/// A rule for the products of two polynomials, of these degrees along x and y, over an area that
/// lies in a box about the origin.
CellSamples polynomial_rule(const Area& area, Vec2 half_sides, Vec2 degrees);

}  // namespace biritz::fundamental
