#pragma once

#include <span>
#include <vector>

#include "solvers/fundamental/fitted_solution.h"
#include "solvers/fundamental/results/forces.h"
#include "solvers/geometry/quadrature.h"

// Integration along a curve that is drawn over a plate, in scaled coordinates.
namespace biritz::fundamental {

/// How far to the right of its line a cut is taken, as the shear jumps at walls and pins.
inline constexpr double kAside = 1e-8;
/// In tolerances, a step that surely leaves a line.
inline constexpr double kClearStep = 10;

/// A cut that comes this close to a place passes through it.
double cut_tolerance(const NormalizedProblem& scaled);

/// The ends of walls and line loads are moved onto what they nearly touch. A cut along one moves
/// with it, or it might pass on the other side.
Curve scaled_cut(const Segment& given, const NormalizedProblem& scaled);

/// They may run along the plate's edges.
std::vector<Curve> pieces_on_plate(const Curve& path, const NormalizedProblem& scaled);
std::vector<Curve> pieces_with_plate_on_right(const Curve& path, const NormalizedProblem& scaled);

inline Vec2 scaled_place(const Singularity& place, const NormalizedProblem& scaled) {
  return in_plane(scaled.frame.to_scaled(place.at));
}

/// On a section with the normal n.
inline double twist_on(const PlateForces& f, Vec2 n) {
  return (f.my - f.mx) * n.x * n.y + f.mxy * (n.x * n.x - n.y * n.y);
}
inline double shear_on(const PlateForces& f, Vec2 n) { return f.qx * n.x + f.qy * n.y; }

class PathRule {
 public:
  PathRule(const FittedSolution& solution, std::span<const Singularity> singularities);

  /// In the piece's parameter. Its panels end where the load jumps, and shrink toward each feature.
  [[nodiscard]] std::vector<Node1d> nodes_on(const Curve& piece) const;
  /// Just to the right, but along an edge it stays on the plate.
  [[nodiscard]] Position point_at(const Curve& path, double t) const;
  /// The walls, the line loads and the rims of patches and columns.
  [[nodiscard]] const std::vector<Curve>& jumps() const { return jumps_; }

 private:
  const NormalizedProblem& scaled_;
  std::vector<Curve> jumps_;
  std::vector<Feature> features_;
};

}  // namespace biritz::fundamental
