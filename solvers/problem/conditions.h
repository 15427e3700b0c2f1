#pragma once

#include <string>
#include <vector>

#include "engine/graph/expr.h"
#include "solvers/problem/equation.h"

// What the built-in boundary conditions mean. Methods ask which traces a condition gives, and never
// for its type, so a new one is a line in `conditions_for`.
namespace biritz {

/// A quantity of u on the boundary. With n the outward normal and t the tangent:
enum class Trace : unsigned char {
  value,  ///< u, and after it Δu, Δ²u and so on.
  laplacian,
  slope = kMaxOrder,  ///< ∂u/∂n
  moment,             ///< M = −D(u_nn + ν u_tt)
  /// V = −D(∂Δu/∂n + (1 − ν) ∂(u_nt)/∂s): a force per length, in the direction of the load.
  shear,
};

/// Δ^power u.
constexpr Trace laplacian_trace(int power) { return static_cast<Trace>(power); }

/// The same as an expression of `u`, and of the symbols of the normal and the curvature.
Expr trace_of(Trace trace, const Expr& u, const Plate& plate, int dimension);
/// D(1 − ν)u_nt, whose jump at a corner is the force that holds it.
Expr twisting_moment(const Expr& u, const Plate& plate);

/// ∂u/∂n + spring·u, V + spring·u, M − spring·∂u/∂n, or another trace, equals the datum.
struct BoundaryEquation {
  Trace trace = Trace::value;
  std::string key;         ///< Of the datum, in a problem file.
  std::string spring_key;  ///< Empty if it has no spring.
  Expr datum;              ///< One from `exact` may have the symbols that `trace_of` has.
  Expr spring;

  [[nodiscard]] Expr left_side(const Expr& u, const Plate& plate, int dimension) const;
};

struct BoundaryCondition {
  std::string type;  ///< As a problem file spells it.
  std::vector<BoundaryEquation> equations;
  std::vector<int> parts;  ///< Ascending indices into `Domain::parts`. Never empty.
  Expr where = 1.0;        ///< On those parts. Only while a problem is read can it be another.
  int entry = 0;           ///< Its place in the file's list.
  InPlane in_plane = InPlane::free;

  [[nodiscard]] bool gives(Trace trace) const;
  [[nodiscard]] bool is_free() const { return gives(Trace::shear) && gives(Trace::moment); }
  /// These two are 0 for a trace that it does not give.
  [[nodiscard]] Expr datum(Trace trace) const;
  [[nodiscard]] Expr spring(Trace trace) const;
  /// Those of its springs, then those of its data.
  [[nodiscard]] std::vector<std::string> keys() const;
};

/// Every condition that the equation takes, with data of 0 and no parts.
std::vector<BoundaryCondition> conditions_for(const Equation& equation);

}  // namespace biritz
