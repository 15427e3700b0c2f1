#include "apps/library/mesh/mesh.h"

#include <array>
#include <cmath>

#include "apps/library/mesh/section.h"

namespace biritz::app {
namespace {

using GridIndex = std::array<int, 3>;

constexpr std::array<GridIndex, 8> kHexahedronCorners{
    {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}}};
constexpr int kBisections = 30;

/// The last point of the domain on the way from `inside` to `target`.
Point last_inside(const Domain& domain, Point inside, Point target) {
  if (domain.contains(target)) return target;
  Point middle = inside;
  for (int i = 0; i < kBisections; ++i) {
    for (std::size_t k = 0; k < middle.size(); ++k) middle[k] = (inside[k] + target[k]) / 2;
    (domain.contains(middle) ? inside : target) = middle;
  }
  return inside;
}

class VolumeMesher {
 public:
  VolumeMesher(const Domain& domain, int resolution)
      : domain_(domain),
        resolution_(resolution),
        node_at_(static_cast<std::size_t>(std::pow(resolution + 1, 3)), -1),
        mesh_{.cell = Mesh::Cell::hexahedron, .dimension = domain.dimension()} {}

  void add_cell_if_inside(GridIndex cell) {
    const Point centre = position(cell, 0.5);
    if (!domain_.contains(centre)) return;
    for (const GridIndex& offset : kHexahedronCorners) {
      const GridIndex corner{cell[0] + offset[0], cell[1] + offset[1], cell[2] + offset[2]};
      int& node =
          node_at_[(corner[2] * (resolution_ + 1) + corner[1]) * (resolution_ + 1) + corner[0]];
      if (node < 0) {
        node = static_cast<int>(mesh_.node_count());
        const Point place = last_inside(domain_, centre, position(corner, 0));
        mesh_.nodes.insert(mesh_.nodes.end(), place.begin(), place.end());
      }
      mesh_.corners.push_back(node);
    }
  }

  [[nodiscard]] const Mesh& mesh() const { return mesh_; }

 private:
  [[nodiscard]] Point position(GridIndex index, double shift) const {
    const Box& box = domain_.bounds();
    Point point = centre_of(box);
    for (std::size_t k = 0; k < index.size(); ++k) {
      point[k] = std::lerp(box.min[k], box.max[k], (index[k] + shift) / resolution_);
    }
    return point;
  }

  Domain domain_;
  int resolution_;
  std::vector<int> node_at_;  ///< For each grid point, its node or −1.
  Mesh mesh_;
};

}  // namespace

Mesh line_mesh(const Domain& domain, int cells) {
  Mesh mesh;
  const Box& box = domain.bounds();
  for (int i = 0; i <= cells; ++i) {
    mesh.nodes.push_back(std::lerp(box.min[0], box.max[0], 1.0 * i / cells));
    if (i < cells) mesh.corners.insert(mesh.corners.end(), {i, i + 1});
  }
  return mesh;
}

Mesh surface_mesh(const Surface& surface, const Point& through) {
  Mesh mesh{.cell = Mesh::Cell::triangle, .dimension = static_cast<int>(through.size())};
  for (const Vec2 node : surface.nodes) {
    mesh.nodes.insert(mesh.nodes.end(), {node.x, node.y});
    mesh.nodes.insert(mesh.nodes.end(), through.begin() + 2, through.end());
  }
  for (const auto& triangle : surface.triangles) {
    mesh.corners.insert(mesh.corners.end(), triangle.begin(), triangle.end());
  }
  return mesh;
}

Mesh volume_mesh(const Domain& domain, int resolution) {
  VolumeMesher mesher(domain, resolution);
  for (int z = 0; z < resolution; ++z) {
    for (int y = 0; y < resolution; ++y) {
      for (int x = 0; x < resolution; ++x) mesher.add_cell_if_inside({x, y, z});
    }
  }
  return mesher.mesh();
}

}  // namespace biritz::app
