#pragma once

#include "solvers/fundamental/fitted_solution.h"
#include "solvers/fundamental/results/singularities.h"

namespace biritz::fundamental {

/// Scaled forces. The load is integrated from the problem's formulas and the reaction from the
/// solution, so their difference is a check on it.
struct Balance {
  double load = 0;
  std::vector<double> reactions;  ///< By holder.
  double foundation = 0;
  /// The joints that have no finite force for each of their holders, who therefore share the sum.
  std::vector<std::pair<int, Vec2>> shared;
  /// Where the twisting moment jumps at a held corner. They are part of `reactions`.
  std::vector<PointForce> corner_forces;
};

Balance balance_of(const FittedSolution& solution, std::span<const Singularity> singularities);

}  // namespace biritz::fundamental
