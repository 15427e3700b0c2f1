#pragma once

#include <functional>
#include <vector>

#include "engine/graph/derivative.h"
#include "solvers/problem/pde.h"

// What methods ask of a residual. Its additive terms are `summands` (solvers/formula/summands.h).
namespace biritz {

/// With expressions of the inputs for the fields and the parameters, in the order of their lists.
Expr bind_unknowns(const Pde& pde, const Expr& residual, const ExprVector& fields,
                   const ExprVector& parameters = {});
/// With every field 0.
Expr without_fields(const Pde& pde, const Expr& residual);

/// A field, or one derivative of it, that a residual reads.
struct Dependence {
  int field = 0;
  Derivative derivative;
  Expr leaf;
  Expr coefficient;  ///< The residual's partial derivative in `leaf`.
};

/// Σ coefficient·δ(leaf) is the linearised residual.
std::vector<Dependence> dependences(const Pde& pde, const Expr& residual);

/// Whether it is of the first degree in the fields. Then no coefficient reads one, and
/// residual = Σ coefficient·leaf + without_fields(residual).
bool is_linear(const Pde& pde, const Expr& residual);
/// The same in the symbols that have these names.
bool is_linear_in(const Expr& expression, const std::function<bool(const std::string&)>& counts);

}  // namespace biritz
