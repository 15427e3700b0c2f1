#pragma once

#include "solvers/fundamental/results/forces.h"
#include "solvers/fundamental/setup/normalized_problem.h"

namespace biritz::fundamental {

/// The forces, in the user's units, that go with a scaled jet.
class ForceLaw {
 public:
  explicit ForceLaw(const NormalizedProblem& scaled) {
    const PlateOperators& operators = *scaled.plate_operators;
    const double length = scaled.frame.length;
    const double factor = scaled.problem.equation.plate.rigidity / (length * length);
    const BoundaryPoint x{.normal = {1, 0, 0}};
    const BoundaryPoint y{.normal = {0, 1, 0}};
    mx_ = factor * operators.moment.at(x);
    qx_ = -factor / length * laplacian_operator(scaled.dimension(), x.normal);
    if (scaled.dimension() == 1) return;
    my_ = factor * operators.moment.at(y);
    mxy_ = -factor * operators.twist.at(x);
    qy_ = -factor / length * laplacian_operator(2, y.normal);
    vx_ = factor / length * operators.shear.at(x);
    vy_ = factor / length * operators.shear.at(y);
  }

  [[nodiscard]] PlateForces operator()(const Jet& jet) const {
    return {jet[0],        dot(mx_, jet), dot(my_, jet), dot(mxy_, jet),
            dot(qx_, jet), dot(qy_, jet), dot(vx_, jet), dot(vy_, jet)};
  }

 private:
  Jet mx_{};
  Jet my_{};
  Jet mxy_{};
  Jet qx_{};
  Jet qy_{};
  Jet vx_{};
  Jet vy_{};
};

}  // namespace biritz::fundamental
