#include "solvers/neural/energy/ritz_problem.h"

namespace biritz {
namespace {

PointSet drawn_by(Sampling sampling, const PointSet& points) {
  return sampling == Sampling::sobol ? points.spread_evenly() : points;
}

}  // namespace

RitzProblem::RitzProblem(const Problem& problem, const Scaling& scaling, const Recipe& recipe)
    : ScaledProblem(scale_problem(problem, scaling)),
      interior_points(drawn_by(recipe.sampling, interior.points(recipe.interior_points))),
      boundary_points(drawn_by(recipe.sampling, boundary.points(recipe.boundary_points))),
      penalty(recipe.penalty) {
  // A penalty lets u slip in proportion to the shear, which is far larger along a clamped edge.
  const double usual_value_weight = eigenvalue * (data.fixes_slope.is_zero() ? 0.5 : 5);
  value_weight = problem.solver.value_weight.value_or(usual_value_weight);
  laplacian_weight = problem.solver.laplacian_weight.value_or(1 / (eigenvalue * eigenvalue));
}

}  // namespace biritz
