#pragma once

#include "engine/graph/expr.h"
#include "engine/point_set.h"
#include "solvers/problem/problem.h"
#include "solvers/ritz/boundary_data.h"
#include "solvers/ritz/recipe.h"
#include "solvers/ritz/scaling.h"

namespace biritz {

/// What the energies are made of: a problem in the networks' units, on random points.
struct ScaledProblem {
  EquationKind equation;
  PointSet interior;
  PointSet boundary;
  /// ρ = |∂Ω|/|Ω|. It turns a mean over the boundary into the same units as one over the interior.
  double rho = 0;
  ExprVector normal;
  Expr source;
  BoundaryData data;
  Expr penalty;  ///< γ
  /// Further factors on γ in the direct methods, for the misfits of u and of Δu.
  double value_weight = 1;
  double laplacian_weight = 1;
  double laplacian_size = 1;  ///< See `Scaling`.
};

ScaledProblem scale_problem(const Problem& problem, const Scaling& scaling, const Recipe& recipe);

}  // namespace biritz
