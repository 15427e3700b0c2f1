#pragma once

#include <utility>
#include <vector>

#include "solvers/geometry/curve.h"

namespace biritz {

/// An outline's curves as segments and pieces of ovals, of which alone rims are made.
std::vector<Curve> as_rim(const std::vector<Curve>& curves);

// A rim is a closed chain of arcs, in any order, with its region on their left.

/// The least and the greatest coordinates on a rim, to within a hundredth of its size.
std::pair<Vec2, Vec2> bounds_of(const std::vector<Curve>& rim);

/// Where a rim crosses the line at this x: the height, and +1 if the region is above or −1 if
/// below.
std::vector<std::pair<double, int>> vertical_crossings(const std::vector<Curve>& rim, double x);

bool encloses(const std::vector<Curve>& rim, Vec2 point);

}  // namespace biritz
