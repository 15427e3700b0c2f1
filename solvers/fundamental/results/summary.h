#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solvers/fundamental/results/forces.h"

namespace biritz {

struct Extreme {
  double value = 0;
  Point at;
};

/// The least and the greatest value of one quantity over the plate. Where it is unbounded there are
/// none, and `unbounded` has the places. One that has not converged is in `unconverged` instead.
struct QuantityRange {
  /// "u", "mx", "my", "mxy", "qx", "qy" or "stress", as in `PlateForces`.
  std::string quantity;
  std::optional<Extreme> min;
  std::optional<Extreme> max;
  std::vector<Singularity> unbounded;
  std::vector<Extreme> unconverged;   ///< With rough values.
  std::vector<Singularity> left_out;  ///< Those within whose `swing_radius` no extreme is sought.
};

struct PlateSummary {
  /// Without those that a beam lacks, and without the stress if there is no section modulus.
  std::vector<QuantityRange> ranges;
  double total_load = 0;
  /// What the supports, the springs and the foundation carry, from the solution. In equilibrium it
  /// equals `total_load`.
  double total_reaction = 0;
};

/// The solution must be one of the `least_squares` method, fresh or restored.
PlateSummary summarize_plate(const Solution& solution, int threads);

}  // namespace biritz
