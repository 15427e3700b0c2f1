#pragma once

#include <span>
#include <string>
#include <vector>

#include "solvers/problem/problem.h"
#include "solvers/solution.h"

namespace biritz {

/// A point at which the theory of thin plates gives no finite shear, and perhaps no finite moment.
struct Singularity {
  Point at;
  bool moments = false;  ///< Whether the moments and the stress are unbounded too.
  std::string reason;    ///< Such as "a point load" or "a re-entrant corner".
};

/// Where the solution of a plate problem is singular. A beam has no such points.
std::vector<Singularity> find_singularities(const Problem& problem, const Solution& solution);

/// What acts inside a plate at one point, per length. A beam has only `mx`, `qx` and `stress`.
/// A quantity that is unbounded at the point is NaN.
struct PlateForces {
  double u = 0;
  double mx = 0;   ///< −D(u_xx + ν u_yy)
  double my = 0;   ///< −D(u_yy + ν u_xx)
  double mxy = 0;  ///< −D(1 − ν) u_xy
  double qx = 0;   ///< −D ∂Δu/∂x
  double qy = 0;   ///< −D ∂Δu/∂y
  /// The largest principal bending stress on either surface, 6|M|/h². It is 0 without a thickness.
  double stress = 0;
  const Singularity* singularity = nullptr;  ///< The one at this point, if any.
};

/// `points` is row-major. The result points into `singularities`, from `find_singularities`.
std::vector<PlateForces> plate_forces(const Problem& problem, const Solution& solution,
                                      std::span<const Singularity> singularities,
                                      std::span<const double> points, int threads);

}  // namespace biritz
