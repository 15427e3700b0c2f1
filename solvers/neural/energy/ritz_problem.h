#pragma once

#include "engine/graph/expr.h"
#include "engine/point_set.h"
#include "solvers/neural/energy/recipe.h"
#include "solvers/neural/scaled_problem.h"

namespace biritz {

/// What the energies are made of: a scaled problem, each step's points, and the penalties.
struct RitzProblem : ScaledProblem {
  RitzProblem(const Problem& problem, const Scaling& scaling, const Recipe& recipe);

  PointSet interior_points;
  PointSet boundary_points;
  Expr penalty;  ///< γ
  /// Further factors on γ in the direct methods, for the misfits of u and of Δu.
  double value_weight = 1;
  double laplacian_weight = 1;
};

}  // namespace biritz
