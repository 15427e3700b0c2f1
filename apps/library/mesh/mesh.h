#pragma once

#include <vector>

#include "apps/library/mesh/surface.h"
#include "solvers/geometry/domain.h"

namespace biritz::app {

/// Cells with their nodes in the domain's own space, where a solution can be evaluated.
struct Mesh {
  enum class Cell : unsigned char { line, triangle, hexahedron };

  Cell cell = Cell::line;
  int dimension = 1;
  std::vector<double> nodes;  ///< Row-major, n × dimension.
  std::vector<int> corners;   ///< The nodes of each cell in turn, in VTK's order.

  [[nodiscard]] std::size_t node_count() const { return nodes.size() / dimension; }
};

/// A 1-D domain in equal pieces, from left to right.
Mesh line_mesh(const Domain& domain, int cells);

/// The surface, in the plane of the first two coordinates through `through`.
Mesh surface_mesh(const Surface& surface, const Point& through);

/// The cells of a grid with `resolution` cells a side whose centres are in the domain, with their
/// outside nodes moved onto the boundary. Coordinates after the third are held at the centre.
Mesh volume_mesh(const Domain& domain, int resolution);

}  // namespace biritz::app
