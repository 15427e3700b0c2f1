#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/graph/expr.h"
#include "solvers/geometry/shape.h"

namespace biritz {

// A problem as expressions, in its own units. coordinate(i) is input i of a point. The unknowns and
// the normal are symbols (engine/graph/symbols.h), which a method binds to its own ansatz and
// points.

/// One coordinate of a point.
struct Input {
  std::string name;  ///< "x", "y", "z", "x4", …, then "t", then the ranges.
  double min = 0;    ///< In space, of the domain's bounds.
  double max = 0;
  bool is_periodic = false;  ///< Its two faces then have no constraint.
};

/// A field, whose symbol has its name.
struct Unknown {
  std::string name;
  std::vector<int> inputs;  ///< Those that it depends on, ascending.
  /// Its likely size, if known, over that which a balance of terms gives the first field.
  std::optional<double> relative_size;
};

/// A trained constant, whose symbol has its name.
struct Parameter {
  std::string name;
  double start = 0;
  bool is_positive = false;
};

/// Every place holds for all values of the ranges, and all but `start` for all times.
enum class Place : unsigned char {
  inside,
  boundary,  ///< On `parts`, where `where` is not 0.
  start,     ///< Inside, at the least t.
  point,     ///< At `at`.
  mean,      ///< Only the residual's mean over space is 0.
};

/// residual = 0 at a place.
struct Constraint {
  std::string
      name;  ///< Its key, such as "equation[1]" or "boundary[0].condition". No two are alike.
  std::string text;  ///< As it was typed, if it was.
  Place place = Place::inside;
  Expr residual;  ///< The left side less the right.
  std::vector<int> parts;
  Expr where = 1.0;  ///< 1 or 0, of the inputs alone.
  Point at;          ///< In space.
  /// What the text takes first derivatives of. Where one of these jumps, `residual` lacks a term.
  ExprVector differentiated;
};

/// Measured values of one field.
struct Measurements {
  std::string name;  ///< Such as "data[0].u".
  int field = 0;
  std::vector<double> points;  ///< Row-major, with all the inputs.
  std::vector<double> values;
  std::optional<double> noise;  ///< A standard deviation.
};

struct Pde {
  int space = 0;          ///< So many inputs come first. 0 in an ODE.
  bool has_time = false;  ///< t is the next.
  std::vector<Input> inputs;
  std::vector<Unknown> fields;
  /// So many of the last fields only help to state the equations, and their errors do not count.
  int auxiliary_fields = 0;
  std::vector<Parameter> parameters;
  std::vector<Constraint> constraints;  ///< The equations first.
  /// The density whose integral is to be least. `constraints` then hold its Euler-Lagrange
  /// equations and its natural conditions, so a method of residuals needs nothing more.
  std::optional<Expr> energy;
  std::vector<Measurements> data;
};

std::vector<std::string> input_names(const Pde& pde);
std::vector<std::string> field_names(const Pde& pde);
/// The names of the inputs that follow those of space.
std::vector<std::string> names_after_space(const Pde& pde);

/// The outward unit normal.
ExprVector normal_symbols(int dimension);
/// `Curve::curvature`, on an edge in the plane.
Expr curvature_symbol();
/// With these in the place of their symbols.
Expr with_normal(const Expr& expression, const ExprVector& normal, const Expr& curvature = 0.0);
/// The axis, if the leaf is a component of the normal.
std::optional<int> normal_axis(const Expr& leaf);

}  // namespace biritz
