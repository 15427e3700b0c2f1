#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solvers/geometry/shape.h"
#include "solvers/solution.h"

namespace biritz {

/// A point toward which derivatives of the true solution grow without bound.
struct Singularity {
  Point at;
  int order = 0;       ///< The lowest order of those: 2 for a plate's moments, and 3 for its shear.
  std::string reason;  ///< Such as "a point load" or "a re-entrant corner".
  /// Between this distance and a tenth of it, the solution shows which way each quantity grows.
  double near = 0;

  /// Within this distance the moments change their sign ever faster, and so settle on no value.
  double swing_radius = 0;
};

/// They are known only for a solution of `least_squares` in 2-D.
std::optional<std::vector<Singularity>> find_singularities(const Solution& solution);

/// The corners of a 2-D plate toward which its moments, if bounded, tend to 0, however slowly.
std::vector<Point> corners_without_moments(const Solution& solution);

}  // namespace biritz
