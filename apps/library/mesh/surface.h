#pragma once

#include <array>
#include <vector>

#include "solvers/geometry/curve.h"

namespace biritz::app {

/// A plane region cut into triangles.
struct Surface {
  std::vector<Loop> outline;
  std::vector<Vec2> nodes;
  std::vector<std::array<int, 3>> triangles;  ///< Anticlockwise. Neighbours share their nodes.
};

/// Fills the outline with about `resolution`² nodes. Every corner is a node, and no node lies
/// outside, where a solution may have poles.
Surface triangulate(std::vector<Loop> outline, int resolution);

/// A rectangle with so many equal cells along each side, whatever its shape.
Surface grid_surface(Vec2 min, Vec2 max, int columns, int rows);

}  // namespace biritz::app
