#pragma once

#include <vector>

#include "solvers/fundamental/fitted_solution.h"
#include "solvers/fundamental/results/forces.h"

namespace biritz::fundamental {

/// How the forces of a plate change on the way to a singular point, from all sides.
class Growth {
 public:
  Growth(const FittedSolution& solution, const Singularity& place);

  /// Whether `sign` times a quantity with derivatives of this order may rise without bound. Under
  /// a point load, for one, mx does so in one sign only, and mxy in neither.
  [[nodiscard]] bool is_unbounded(double PlateForces::* quantity, int order, double sign) const;

 private:
  int order_;
  std::vector<PlateForces> forces_;  ///< In pairs: further from the point, and nearer.
  double greatest_change_ = 0;       ///< Of a moment.
};

}  // namespace biritz::fundamental
