#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "solvers/fundamental/results/singularities.h"
#include "solvers/problem/problem.h"
#include "solvers/solution.h"

namespace biritz {

/// What tells whether a moment or a shear can be trusted. The default trusts them all.
struct ForceChecks {
  std::vector<Singularity> singularities;
  std::vector<Point> corners_without_moments;
  /// Their usual sizes in the plate, against which an error counts where they are small.
  double usual_moment = INFINITY;
  double usual_shear = INFINITY;
  /// Errors are estimated only this near to the boundary. Further in they are known to be small.
  double depth = INFINITY;
};

/// A beam needs none: it has no singular points, and its spans are solved to within rounding.
ForceChecks force_checks(const Solution& solution);

/// The estimated error of the moments or of the shear at one point, and how large it may be.
struct Accuracy {
  double error = 0;
  double allowed = INFINITY;

  [[nodiscard]] bool is_met() const { return error <= allowed; }
};

/// What acts inside a plate at one point, per length. A beam has only `mx`, `qx` and `stress`.
/// A quantity that is unbounded at the point is NaN. One that has not converged is only rough.
struct PlateForces {
  double u = 0;
  double mx = 0;   ///< −D(u_xx + ν u_yy)
  double my = 0;   ///< −D(u_yy + ν u_xx)
  double mxy = 0;  ///< −D(1 − ν) u_xy
  double qx = 0;   ///< −D ∂Δu/∂x
  double qy = 0;   ///< −D ∂Δu/∂y
  double vx = 0;   ///< Kirchhoff's shear, qx + ∂mxy/∂y.
  double vy = 0;   ///< qy + ∂mxy/∂x
  /// The largest principal stress on either surface, or 0 without a section modulus.
  double stress = 0;
  double von_mises = 0;  ///< Likewise.
  /// The forces in the plane, which only von Kármán's theory has. Tension is positive.
  double nx = 0;
  double ny = 0;
  double nxy = 0;

  Accuracy of_moments;
  Accuracy of_shear;
  bool moments_swing = false;       ///< Whether the point is within a singularity's `swing_radius`.
  bool is_beside_a_corner = false;  ///< There the errors are those of the worst case.

  /// Whether the derivatives of u of this order have converged: 2 for the moments and the stress,
  /// and 3 for the shear.
  [[nodiscard]] bool has_converged(int order) const {
    return order < 2 || (order == 2 ? of_moments.is_met() && !moments_swing : of_shear.is_met());
  }
  [[nodiscard]] const Accuracy& accuracy_of(int order) const {
    return order == 2 ? of_moments : of_shear;
  }
  /// How high a quantity may be that has not converged, and that is `unit` for a moment or a shear
  /// of 1. Beside a corner a bounded one is continuous, so only a rise beyond the noise counts.
  [[nodiscard]] double reach_of(double height, int order, double unit) const {
    return height + (is_beside_a_corner ? -unit : unit) * accuracy_of(order).error;
  }
  /// The greater principal moment and the shear's length, in absolute value.
  [[nodiscard]] double moment() const {
    return std::abs(mx + my) / 2 + std::hypot((mx - my) / 2, mxy);
  }
  [[nodiscard]] double shear() const { return std::hypot(qx, qy); }
};

/// One of those whose extremes are reported.
struct PlateQuantity {
  const char* name;
  double PlateForces::* member;
  int order;  ///< Of the derivatives in it.
  bool in_beams;
  bool is_in_plane = false;

  [[nodiscard]] bool belongs_to(const Problem& problem) const;
};

std::span<const PlateQuantity> plate_quantities();

/// `points` is row-major.
std::vector<PlateForces> plate_forces(const Solution& solution, const ForceChecks& checks,
                                      std::span<const double> points, int threads);

struct ForceRequest {
  const Solution* solution;
  const ForceChecks* checks;
  std::span<const double> points;
};

/// The same for several load cases of one plate, which share work where they share points.
std::vector<std::vector<PlateForces>> plate_forces(std::span<const ForceRequest> requests,
                                                   int threads);

/// The stress under a moment of 1, or 0 if the problem gives no stress.
double stress_per_moment(const Plate& plate);

}  // namespace biritz
