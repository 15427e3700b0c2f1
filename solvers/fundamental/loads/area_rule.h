#pragma once

#include <functional>
#include <vector>

#include "solvers/fundamental/loads/scan.h"
#include "solvers/geometry/curve.h"
#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {

struct Area {
  std::vector<Curve> outline;  ///< It lies to their left. A slit is a curve and its reverse.
  std::vector<Curve> within;   ///< If there is such a rim, only what that encloses counts.
  std::vector<Vec2> rough;     ///< Where an integrand need not be smooth.
};

/// The nodes along x, and then those along y at one x.
using RuleAcross = std::function<std::vector<Node1d>(double from, double to, bool has_curves)>;
using RuleUpward = std::function<std::vector<Node1d>(double x, double from, double to)>;

/// A quadrature along vertical lines. The area is cut at its corners and its rough points into
/// strips, each with one curve as its floor and one as its ceiling.
CellSamples area_rule(const Area& area, const RuleAcross& across, const RuleUpward& upward);

/// One over what a rim and the plate's `outline` both enclose. It has `count` lines in each strip,
/// and half as many points on each.
CellSamples overlap_rule(const std::vector<Curve>& rim, const std::vector<Curve>& outline,
                         int count);

}  // namespace biritz::fundamental
