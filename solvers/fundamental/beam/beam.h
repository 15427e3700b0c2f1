#pragma once

#include <vector>

#include "solvers/fundamental/setup/normalized_problem.h"

namespace biritz::fundamental {

/// The loads and the supports of a 1-D problem, which runs from −1 to 1 when scaled.
struct Beam {
  explicit Beam(const NormalizedProblem& scaled);

  struct End {
    Support support;
    BoundaryPoint point;
    EdgeData data;  ///< It includes the point loads and the pin there.
    std::optional<Bearing> pin;
  };
  /// A pin between the ends, for which `from` equals `to`, or a column.
  struct Prop : Bearing {
    double from = 0;
    double to = 0;
  };

  std::array<End, 2> ends;
  std::vector<Prop> props;
  std::vector<PointForce> inner_forces;
  Expr load;  ///< With the patches.
  /// Ascending, from end to end. Between them the load is smooth and the foundation's waves are
  /// long.
  std::vector<double> breaks;
  double unresolved_load = 0;  ///< A bound on the force that hides between the breaks.
};

}  // namespace biritz::fundamental
