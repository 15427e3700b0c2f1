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
  std::string load_case;  ///< In an envelope, the one that governs.
};

/// One that has not converged.
struct RoughExtreme : Extreme {
  double sign = 1;   ///< −1 for a least value.
  double reach = 0;  ///< How great `sign` times the true one may be.
  bool is_design = false;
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
  /// The name of a `PlateQuantity`.
  std::string quantity;
  std::optional<Extreme> min;
  std::optional<Extreme> max;
  std::vector<Singularity> unbounded;
  std::vector<RoughExtreme> unconverged;
  std::vector<Singularity> left_out;   ///< Those within whose `swing_radius` no extreme is sought.
  std::optional<DesignRange> design;   ///< If it is unbounded anywhere.
  std::array<bool, 2> is_unbounded{};  ///< Below, and above.

  /// The least and the greatest value, with the design value in a sign that is unbounded.
  [[nodiscard]] std::array<std::optional<Extreme>, 2> finite_extremes() const {
    return {is_unbounded[0] ? design->min : min, is_unbounded[1] ? design->max : max};
  }
};

/// The force that a support, a part of the boundary or the foundation carries, against the load.
struct Reaction {
  std::string name;
  double force = 0;
  /// Where it meets others, and the theory gives a finite force only for them all. They share
  /// equally what acts near there.
  std::vector<Point> shared_at;
};

/// One of the forces per length on a cut. With n the normal to the right of the cut and t its
/// direction, they are the "moment" m_nn, the "twist" m_nt and the "shear" q_n.
struct CutQuantity {
  std::string quantity;
  std::optional<double> total;  ///< Its integral, unless that has not converged.
  /// These keep the design distance from the places in `unbounded`. None if they have not
  /// converged.
  std::optional<Extreme> min;
  std::optional<Extreme> max;
  std::vector<Singularity> unbounded;  ///< Those that the cut passes through.
  std::vector<double> values;  ///< At the cut's `distances`. NaN off the plate, or if withheld.
};

struct CutForces : Cut {
  double length = 0;              ///< On the plate.
  std::vector<double> distances;  ///< Even steps from its start to its end.
  std::vector<CutQuantity> quantities;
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
  std::vector<CutForces> cuts;
};

/// The solution must be one of the `least_squares` method, fresh or restored.
PlateSummary summarize_plate(const Solution& solution, int threads);
/// The same for several load cases of one plate, at less cost.
std::vector<PlateSummary> summarize_plates(std::span<const Solution* const> solutions, int threads);

}  // namespace biritz
