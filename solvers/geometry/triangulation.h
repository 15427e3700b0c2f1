#pragma once

#include <vector>

#include "solvers/geometry/branch.h"

namespace biritz {

/// The points corner + s·first + t·second with s, t ≥ 0 and s + t ≤ 1.
struct Triangle {
  Vec2 corner;
  Vec2 first;
  Vec2 second;
  /// Indices of the branches between which its points count.
  int floor = 0;
  int ceiling = 0;

  [[nodiscard]] double area() const { return std::abs(cross(first, second)) / 2; }
};

/// Covers the region on the left of closed chains of branches, none of which cross. Those parts of
/// the triangles that lie between their floors and ceilings tile it. They need not meet vertex to
/// vertex: they are for drawing points, and no mesh.
std::vector<Triangle> triangulate(const std::vector<Branch>& branches);

}  // namespace biritz
