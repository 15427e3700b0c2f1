#pragma once

#include "engine/graph/expr.h"
#include "solvers/geometry/sampler.h"
#include "solvers/problem/problem.h"

namespace biritz {

/// All of a problem's conditions as functions on its whole boundary. Each `fixes_` is 1 where that
/// quantity is prescribed, and each datum is 0 where it does not apply.
struct BoundaryData {
  Expr fixes_value;
  Expr value;
  Expr fixes_laplacian;
  Expr laplacian;
  Expr fixes_slope;  ///< On clamped parts.
  Expr slope;
  /// ∂u/∂n + coefficient·u = flux, on Neumann and Robin parts.
  Expr coefficient;
  Expr flux;
};

/// In the problem's own units, at the points of `sampler`.
BoundaryData boundary_data(const Problem& problem, const BoundarySampler& sampler);

/// The datum for Δ^power u on a sampler's `part`, or 0 where there is none.
Expr boundary_laplacian(const Problem& problem, const Expr& part, int power);

}  // namespace biritz
