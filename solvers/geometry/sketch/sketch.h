#pragma once

#include <optional>
#include <vector>

#include "solvers/geometry/shape.h"

namespace biritz {

/// A vertex of an outline as a user gives it, with the edge that leaves it.
struct Vertex {
  Vec2 at;
  std::optional<double> fillet = {};  ///< A radius. With 0 it is a corner, even in a smooth curve.
  std::optional<Vec2> through = {};   ///< Makes the edge an arc.
};

/// The polygon that the vertices stand for, rid of what rounding and exporting have done to them.
/// Throws InputError for an arc or a fillet that cannot be drawn.
Polygon polygon_of(const std::vector<Vertex>& vertices, bool is_smooth);

}  // namespace biritz
