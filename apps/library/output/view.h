#pragma once

#include <string>
#include <vector>

#include "apps/library/mesh/mesh.h"
#include "apps/library/pictures/field_plot.h"
#include "solvers/problem/pde.h"

namespace biritz::app {

/// The middle of each input's interval.
Point middle_of(const Pde& pde);
/// The mesh's nodes as whole points, which have the further inputs of `held`.
std::vector<double> with_inputs(const Mesh& mesh, const Point& held);

/// Where pictures look at a domain: along it in 1-D, over it in 2-D, and above that on three slices
/// across the third coordinate. A field is evaluated at these few points, not at every pixel.
class View {
 public:
  explicit View(const Domain& domain);
  /// For two dimensions or more: the middle slice once for each caption, such as "t = 0.5". The
  /// mesh has its nodes once, and `draw` takes the values of one copy after the other.
  View(const Domain& domain, const std::vector<std::string>& captions);

  /// In one and two dimensions, a mesh of the whole domain. Above, only its nodes have a meaning.
  [[nodiscard]] const Mesh& mesh() const { return mesh_; }

  /// Completes `plot` with `values`, which belong to the mesh's nodes, and draws it.
  [[nodiscard]] Canvas draw(FieldPlot plot, const std::vector<double>& values) const;

 private:
  struct Slice {
    std::string caption;
    Surface surface;
  };

  void add_slice(const Domain& domain, const Point& through, int resolution, std::string caption);

  Box bounds_;
  Mesh mesh_;
  std::vector<Slice> slices_;
};

}  // namespace biritz::app
