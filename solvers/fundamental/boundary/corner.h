#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "solvers/fundamental/boundary/conditions.h"
#include "solvers/fundamental/boundary/outline.h"

namespace biritz::fundamental {

/// Finds the powers of the distance by which the solution is singular at the corners of an outline.
class CornerPowers {
 public:
  CornerPowers(const NormalizedProblem& scaled, const Outline& outline)
      : scaled_(scaled), outline_(outline) {}

  /// Those that matter between the corner's radius and the distance `nearest`. A whole number n
  /// stands for rⁿ log r.
  std::vector<Complex> of(const Corner& corner, double nearest);

 private:
  /// One of a corner's two edges, right beside it.
  struct Side {
    const EdgeLaw* law;
    BoundaryPoint point;
    EdgeData data;
    double data_size;  ///< Here and at the middle of the edge.
  };

  [[nodiscard]] Side side(int edge, bool at_end) const;
  /// Whether its edges are neither a wedge nor one smooth curve.
  [[nodiscard]] bool is_curved(const Corner& corner) const;
  [[nodiscard]] std::vector<Complex> forced_powers(const Corner& corner,
                                                   const std::array<Side, 2>& sides) const;
  const std::vector<Complex>& wedge(const Support& first, const Support& second, double angle);

  const NormalizedProblem& scaled_;
  const Outline& outline_;
  std::map<std::tuple<Support, Support, double>, std::vector<Complex>> wedges_;
};

/// A quadrature point on an edge.
struct EdgeNode {
  BoundaryPoint point;
  EdgeData data;
  double length = 0;
};

/// The Gauss points between ascending parameters of an edge.
std::vector<EdgeNode> edge_nodes(const NormalizedProblem& scaled, const Edge& edge,
                                 std::span<const double> breaks, int gauss_points);

/// The part of a plate within half of a corner's radius. Its equilibrium is the condition on a
/// corner that is free to deflect. The textbook jump of the twisting moment would serve only where
/// that is bounded, and would let a false point force hide in a re-entrant corner.
class Sector {
 public:
  Sector(const NormalizedProblem& scaled, const Outline& outline, const Corner& corner);

  [[nodiscard]] double radius() const { return corner_.radius / 2; }
  /// The parameters at which it starts on the edge before the corner, and ends on the one after.
  [[nodiscard]] const std::array<double, 2>& ends() const { return ends_; }
  /// Along both of those edges.
  [[nodiscard]] const std::vector<EdgeNode>& nodes() const { return nodes_; }
  /// The index of the first node on the edge after the corner.
  [[nodiscard]] std::size_t first_after() const { return first_after_; }

  /// Adds `factor` times the outside force on its two edges and its corner, in the load's
  /// direction.
  void add_outside_force(int row, double factor, Conditions& conditions) const;

 private:
  [[nodiscard]] double parameter_at(int side, double distance) const;
  /// Gauss points on the circle of this radius, with their shares of the angle.
  [[nodiscard]] std::vector<std::pair<Vec2, double>> directions(double distance, bool graded) const;

  const NormalizedProblem& scaled_;
  const Corner& corner_;
  std::array<const Edge*, 2> edges_;
  std::array<double, 2> ends_{};
  std::vector<EdgeNode> nodes_;
  std::size_t first_after_ = 0;
};

}  // namespace biritz::fundamental
