#pragma once

#include <vector>

#include "solvers/fundamental/basis/radial.h"
#include "solvers/fundamental/boundary/edge_law.h"

namespace biritz::fundamental {

/// Higher powers of the distance from a corner are smooth enough for plain poles.
inline constexpr double kHighestExponent = 4.2;

/// The exponents λ for which some r^λ F(θ) of finite energy solves the unloaded equation on a wedge
/// with these supports. Whole numbers, whose solutions are smooth, are left out, and so is the
/// conjugate of each complex exponent.
std::vector<Complex> wedge_exponents(bool fourth_order, const Support& first, const Support& second,
                                     double angle);

}  // namespace biritz::fundamental
