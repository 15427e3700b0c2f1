#include "solvers/neural/energy/ritz_problem.h"

#include "solvers/neural/energy/adam_settings.h"

namespace biritz {
namespace {

PointSet drawn_by(const Recipe& recipe, const PointSet& points) {
  return recipe.spreads_points ? points.spread_evenly() : points;
}

}  // namespace

RitzProblem::RitzProblem(const Problem& problem, const Scaling& scaling, const Recipe& recipe)
    : ScaledProblem(scale_problem(problem, scaling)),
      interior_points(drawn_by(recipe, interior.points(recipe.interior_points))),
      boundary_points(drawn_by(recipe, boundary.points(recipe.boundary_points))),
      penalty(recipe.penalty) {
  // A penalty lets u slip in proportion to the shear, which is far larger along a clamped edge.
  const double usual_value_weight = eigenvalue * (data.fixes_slope.is_zero() ? 0.5 : 5);
  const auto settings = problem.solver.own<AdamSettings>();
  value_weight = settings.value_weight.value_or(usual_value_weight);
  laplacian_weight = settings.laplacian_weight.value_or(1 / (eigenvalue * eigenvalue));
}

}  // namespace biritz
