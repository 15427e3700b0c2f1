#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "solvers/fundamental/basis/expansion.h"
#include "solvers/fundamental/boundary/edge_law.h"
#include "solvers/fundamental/supports/layout.h"
#include "solvers/problem/problem.h"

namespace biritz::fundamental {

/// Scaled coordinates are (x − centre)/length. The value of u is not scaled.
struct UnitFrame {
  Position centre{};
  double length = 1;

  [[nodiscard]] Position to_scaled(std::span<const double> point) const;
  [[nodiscard]] Point to_user(const Position& point, int dimension) const;
  [[nodiscard]] Curve to_scaled(const Curve& curve) const {
    return curve.rescaled(in_plane(centre), length);
  }
  [[nodiscard]] std::vector<Curve> rim_of(const Domain& region) const;
};

struct PointForce {
  Position at{};
  double force = 0;
};

/// A problem as `Operator` u = source, on a domain whose bounds have a half-diagonal of 1.
class NormalizedProblem {
 public:
  explicit NormalizedProblem(const Problem& original);

  [[nodiscard]] int dimension() const { return equation.dimension; }
  /// Here, and in `point_on`, the layout's stretches count as further parts.
  [[nodiscard]] const EdgeLaw& law_on(int part) const;
  /// Null for a part of the domain.
  [[nodiscard]] const SupportLayout::Stretch* stretch_of(int part) const;
  /// The stretch at this parameter of a part, or else the part. At an end, one that is held wins.
  [[nodiscard]] int part_at(int part, double t) const;
  /// The same function, of scaled coordinates.
  [[nodiscard]] Expr in_scaled(const Expr& formula) const;
  /// A load per area as the right side of the scaled equation, in scaled coordinates.
  [[nodiscard]] Expr scaled_load(const Expr& load) const;
  /// The user's force for a scaled force of 1.
  [[nodiscard]] double unit_force() const;
  /// Whether the point is no further than `margin` from the domain.
  [[nodiscard]] bool contains(const Position& point, double margin = 0) const;
  [[nodiscard]] double volume() const;
  /// In 2-D, the point at parameter t of a part's curve.
  [[nodiscard]] BoundaryPoint point_on(int part, double t) const;

  /// Uniform random points.
  [[nodiscard]] std::vector<Position> interior_points(int count, std::uint64_t seed) const;
  [[nodiscard]] std::vector<Position> boundary_points(int count, std::uint64_t seed) const;

  const Problem& problem;
  UnitFrame frame;
  Position half_sides{1, 1, 1};  ///< Of the bounds.
  Operator equation;
  std::vector<PointForce> point_forces;
  std::optional<PlateOperators> plate_operators;  ///< Only for a plate or a beam.
  std::vector<Curve> curves;                      ///< In 2-D, by part.
  SupportLayout layout;                           ///< Empty but for a 2-D plate.

 private:
  std::vector<EdgeLaw> laws_;
};

}  // namespace biritz::fundamental
