#pragma once

#include <vector>

#include "solvers/geometry/curve_tree.h"
#include "solvers/geometry/domain.h"

namespace biritz {

// What `Domain` asks of its shapes. Each check throws ShapeError.

constexpr int kMaxDimension = 256;
/// Of all the polygons of one domain.
constexpr int kMaxVertices = 10000;
/// The number of holes times the dimension, to which the cost of drawing a point is proportional.
constexpr int kMaxHoleCoordinates = 3000;

/// The error to expect in a computed point of the box.
double rounding_error(const Box& bounds);

/// The distance below which two points of the box count as one.
double least_gap(const Box& bounds);

/// Each shape by itself, and the limits above.
void check_shapes(const Shape& outer, const std::vector<Hole>& holes);

/// That no edges cross, and that the holes lie inside the outer shape and apart. In 2-D, `curves`
/// holds the outline.
void check_layout(const Domain& domain, const CurveTree& curves);

}  // namespace biritz
