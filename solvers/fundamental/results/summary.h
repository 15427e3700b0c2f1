#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "solvers/fundamental/results/forces.h"

namespace biritz {

struct Extreme {
  double value = 0;
  Point at;
};

/// The extremes of a quantity at this distance or more from the places where it is unbounded.
struct DesignRange {
  double distance = 0;
  std::optional<Extreme> min;
  std::optional<Extreme> max;
};

/// The least and the greatest value of one quantity over the plate. There is none in a sign in
/// which it is unbounded. One that has not converged is in `unconverged` instead.
struct QuantityRange {
  /// "u", "mx", "my", "mxy", "qx", "qy" or "stress", as in `PlateForces`.
  std::string quantity;
  std::optional<Extreme> min;
  std::optional<Extreme> max;
  std::vector<Singularity> unbounded;
  std::vector<Extreme> unconverged;    ///< With rough values.
  std::vector<Singularity> left_out;   ///< Those within whose `swing_radius` no extreme is sought.
  std::optional<DesignRange> design;   ///< If it is unbounded anywhere.
  std::array<bool, 2> is_unbounded{};  ///< Below, and above.
};

/// The force that a support, a part of the boundary or the foundation carries, against the load.
struct Reaction {
  std::string name;
  double force = 0;
  /// Where it meets others, and the theory gives a finite force only for them all. They share
  /// equally what acts near there.
  std::vector<Point> shared_at;
};

struct PlateSummary {
  /// Without those that a beam lacks, and without the stress if there is no section modulus.
  std::vector<QuantityRange> ranges;
  double total_load = 0;
  /// What the supports, the springs and the foundation carry, from the solution. In equilibrium it
  /// equals `total_load`.
  double total_reaction = 0;
  std::vector<Reaction> reactions;
  /// Of held corners. The edges that hold a corner have equal shares of it in their reactions.
  std::vector<PointLoad> corner_forces;
};

/// The solution must be one of the `least_squares` method, fresh or restored.
PlateSummary summarize_plate(const Solution& solution, int threads);

}  // namespace biritz
