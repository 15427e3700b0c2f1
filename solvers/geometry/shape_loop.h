#pragma once

#include "solvers/geometry/curve.h"
#include "solvers/geometry/shape.h"

namespace biritz {

/// The shape's boundary in the plane of x and y, in its own direction.
Loop curves_of(const Shape& shape, int first_part = 0);

/// The shape's boundary in the plane of x and y, with the domain on its left.
Loop loop_of(const Shape& shape, bool is_hole, int first_part);

}  // namespace biritz
