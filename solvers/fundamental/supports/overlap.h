#pragma once

#include <vector>

#include "solvers/fundamental/loads/scan.h"
#include "solvers/geometry/curve.h"

namespace biritz::fundamental {

/// A quadrature over what a rim and the plate's `outline` both enclose. It has `count` vertical
/// lines between any two corners, and half as many points on each of their pieces.
CellSamples overlap_rule(const std::vector<Curve>& rim, const std::vector<Curve>& outline,
                         int count);

}  // namespace biritz::fundamental
