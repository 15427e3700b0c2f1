#pragma once

#include <vector>

#include "solvers/geometry/domain.h"

namespace biritz::app {

// Both give outlines in the plane of the first two coordinates, whose curves know their parts. For
// a 2-D domain, that is its own outline.

/// Where the domain meets the plane through `through`.
std::vector<Loop> section_of(const Domain& domain, const Point& through);

/// The outer shape and every hole, as seen along all the other coordinates.
std::vector<Loop> projection_of(const Domain& domain);

Point centre_of(const Box& box);

/// Points along the curve, close enough that the straight lines between them look smooth.
std::vector<Vec2> trace(const Curve& curve);

}  // namespace biritz::app
