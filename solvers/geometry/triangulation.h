#pragma once

#include <vector>

#include "solvers/geometry/curve.h"

namespace biritz {

/// The points corner + s·first + t·second with s, t ≥ 0 and s + t ≤ 1.
struct Triangle {
  Vec2 corner;
  Vec2 first;
  Vec2 second;

  [[nodiscard]] double area() const { return std::abs(cross(first, second)) / 2; }
};

/// Tiles the region on the left of closed chains of edges, none of which cross. The triangles need
/// not meet vertex to vertex: they are for drawing points, and no mesh.
std::vector<Triangle> triangulate(const std::vector<Segment>& edges);

}  // namespace biritz
