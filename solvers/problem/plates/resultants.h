#pragma once

#include <string>
#include <vector>

#include "solvers/problem/plates/edges.h"
#include "solvers/problem/problem.h"

// The theories of a plate or a beam that has a `PlateLaw`, each stated once: its fields, the forces
// that they cause, and the equations inside. See docs/internals/plate-theories.md.
namespace biritz {

/// A symmetric tensor in the plane.
struct PlaneTensor {
  Expr xx;
  Expr yy;
  Expr xy;

  [[nodiscard]] ExprVector times(const ExprVector& v) const;
  [[nodiscard]] ExprVector divergence() const;
};

/// With the domain on its left.
ExprVector tangent_of(const ExprVector& normal);

/// Expressions in the symbols of `fields` and `parameters`, and of the pins' reactions.
struct Resultants {
  explicit Resultants(const Problem& problem);

  /// On a section, in the direction of the load: the shear, and the slope's share of `membrane`.
  [[nodiscard]] Expr transverse_force(const ExprVector& normal) const;
  /// The twisting moment on an edge, or 0 unless `twist_is_force`.
  [[nodiscard]] Expr edge_twist(const ExprVector& normal) const;
  /// The force per length that acts on an edge from outside, in the direction of the load.
  [[nodiscard]] Expr edge_force(const ExprVector& normal, const Expr& curvature) const;
  /// The same for the force on a corner, which is the jump in the twisting moment.
  [[nodiscard]] Expr corner_force(const Junction& corner) const;

  std::vector<Unknown> fields;  ///< The deflection first.
  std::vector<Parameter> parameters;
  std::vector<Constraint> equations;

  Expr u;
  ExprVector rotation;  ///< ∇u, less the shear strain.
  PlaneTensor moments;
  ExprVector shear;
  PlaneTensor membrane;
  /// In the plane. Empty unless some edge is held in it, or there is a hole.
  ExprVector displacement;
  std::optional<Expr> airy_function;  ///< What gives `membrane` otherwise.
  /// Without shear strain, an edge cannot tell a twisting moment from a pair of forces.
  bool twist_is_force = true;

 private:
  Expr add_field(const std::string& name);
  void add_equation(const std::string& name, const Expr& residual);
  void bend_beam(const Problem& problem);
  bool bend_by_rotations(const Problem& problem);
  void bend_plate(const Problem& problem);
  void stretch_beam(const Problem& problem);
  void stretch_plate(const Problem& problem);
};

/// The symbol of a pin's reaction, which is a trained constant.
std::string reaction_name(const PlateSupport& pin);

/// The sum of the point loads at a place, less the reactions of the pins there.
Expr force_at(const Problem& problem, const Point& place);

}  // namespace biritz
