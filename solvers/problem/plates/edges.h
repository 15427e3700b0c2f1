#pragma once

#include <span>
#include <vector>

#include "engine/graph/expr.h"
#include "solvers/geometry/domain.h"

// The boundary of a plate or a beam. A vector has two components even on a beam.
namespace biritz {

/// Where one part of a plate's boundary ends and the next starts.
struct Junction {
  Point at;
  const Curve* before = nullptr;
  const Curve* after = nullptr;

  /// Whether the outline has a kink there.
  [[nodiscard]] bool is_corner() const;
};

/// They point into the domain's outline.
std::vector<Junction> junctions_of(const Domain& domain);

/// Whether the points are the same, to within the domain's tolerance.
bool is_same_place(const Domain& domain, std::span<const double> a, std::span<const double> b);

/// A formula of the coordinates.
Expr squared_distance_to(const Point& at);

/// The point that is a beam's part.
Point end_of_beam(const Domain& domain, int part);

/// The outward normal on a part, as a formula of the coordinates.
ExprVector normal_on(const Domain& domain, int part);

/// The radii of the circle or the ellipse on which a part lies. They are negative where the domain
/// is concave, and 0 if the part is straight.
Vec2 signed_radii(const Domain& domain, int part);
/// `Curve::curvature` on a part with these radii, at the point that has this normal.
Expr curvature_at(const ExprVector& normal, Vec2 radii);

}  // namespace biritz
