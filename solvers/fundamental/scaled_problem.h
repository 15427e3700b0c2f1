#pragma once

#include <cstdint>
#include <vector>

#include "engine/evaluator.h"
#include "solvers/fundamental/basis/field.h"
#include "solvers/problem/problem.h"

namespace biritz::fundamental {

/// Scaled coordinates are (x − centre)/length. The value of u is not scaled.
struct Frame {
  Position centre{};
  double length = 1;

  [[nodiscard]] Position to_scaled(std::span<const double> point) const;
  [[nodiscard]] Point to_user(const Position& point, int dimension) const;
  [[nodiscard]] Curve to_scaled(const Curve& curve) const {
    return curve.rescaled(in_plane(centre), length);
  }
};

/// What kind of condition holds on a part of the boundary. With the fields of `EdgeData`:
///
///   u = value, or else  −∂Δu/∂n − (1 − ν)∂u_nt/∂s + stiffness·u = force;
///   ∂u/∂n = slope, or else  u_nn + ν u_tt + rotational_stiffness·∂u/∂n = bend.
///
/// A second-order equation has only the first line, where ∂u/∂n takes the place of the shear.
struct Support {
  bool fixes_value = false;
  bool fixes_slope = false;
  double poisson_ratio = 1;  ///< 1 for Navier's condition.

  auto operator<=>(const Support&) const = default;
};

struct EdgeData {
  double value = 0;
  double slope = 0;
  double bend = 0;
  double force = 0;
  double stiffness = 0;
  double rotational_stiffness = 0;
  Position value_gradient{};
};

struct BoundaryPoint {
  Position at{};
  /// The same point unscaled, where comparisons in the data come out as the user meant them.
  Position user{};
  Position normal{};
  double curvature = 0;
};

struct EdgeLaw {
  Support support;
  bool has_data = false;
  bool has_springs = false;
  /// The scaled scalars of `EdgeData`, from the user's point, the normal and the scaled curvature.
  ExprVector formulas;
  Evaluator evaluator;

  [[nodiscard]] std::vector<EdgeData> data_at(std::span<const BoundaryPoint> points) const;
};

struct PointForce {
  Position at{};
  double force = 0;
};

/// A problem as `Operator` u = source, on a domain whose bounds have a half-diagonal of 1.
class ScaledProblem {
 public:
  explicit ScaledProblem(const Problem& original);

  [[nodiscard]] int dimension() const { return equation.dimension; }
  [[nodiscard]] const EdgeLaw& law_on(int part) const {
    return laws_[problem.condition_of_part[part]];
  }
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
  Frame frame;
  Position half_sides{1, 1, 1};  ///< Of the bounds.
  Operator equation;
  std::vector<PointForce> point_forces;
  std::vector<Curve> curves;  ///< In 2-D, by part.

 private:
  std::vector<EdgeLaw> laws_;
};

}  // namespace biritz::fundamental
