#pragma once

#include <string>
#include <vector>

#include "engine/graph/expr.h"

namespace biritz {

// A problem as expressions, in its own units. The unknowns and the normal are symbols
// (engine/graph/symbols.h), which a method binds to its own ansatz and points.

/// A field, whose symbol has its name.
struct Unknown {
  std::string name;
  std::vector<int> inputs;  ///< The coordinates that it depends on, ascending.
};

enum class Place : unsigned char {
  inside,
  boundary,  ///< On `parts`.
};

/// residual = 0 at a place.
struct Constraint {
  std::string name;  ///< Its key, such as "equation" or "boundary[0].slope".
  Place place = Place::inside;
  Expr residual;  ///< The left side less the right.
  std::vector<int> parts;
};

struct Pde {
  std::vector<Unknown> fields;
  std::vector<Constraint> constraints;  ///< The equations first.
};

/// The outward unit normal.
ExprVector normal_symbols(int dimension);
/// `Curve::curvature`, on an edge in the plane.
Expr curvature_symbol();
/// With these in the place of their symbols.
Expr with_normal(const Expr& expression, const ExprVector& normal, const Expr& curvature = 0.0);

}  // namespace biritz
