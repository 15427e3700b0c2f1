#pragma once

#include <vector>

#include "solvers/fundamental/setup/normalized_problem.h"

namespace biritz::fundamental {

/// One condition at one point: weights · jet = target.
struct Row {
  Jet weights{};
  double target = 0;
  double per_force = 0;  ///< What a force per length on the edge adds to the target.
};

/// The greatest length by which conditions are weighted.
inline constexpr double kLongestScale = 0.3;

/// The weight of a condition on derivatives of this order, for an error that varies over `length`.
double row_weight(const Operator& equation, double length, int order);

/// The conditions at a boundary point, weighted so that their squares integrate along the boundary
/// to about the energy of the error, if that varies over the length `scale`. A fixed value is also
/// differentiated along each of `tangents`, without which the energy would not be bounded.
std::vector<Row> boundary_rows(const Operator& equation, const Support& support,
                               const BoundaryPoint& point, const EdgeData& data, double scale,
                               std::span<const Position> tangents = {});

/// Sums of derivatives at points, each of which goes into one row of a system.
struct Stencil {
  struct Entry {
    int point;
    int row;
    Jet weights;
  };

  std::vector<Position> points;
  std::vector<Entry> entries;
  int order = 0;

  void add(int dimension, const Position& point, int row, const Jet& weights);
};

/// Linear conditions on an expansion. A row may reach the terms that solve the unloaded equation by
/// another route than the others.
struct Conditions {
  int dimension = 2;
  Stencil on_homogeneous;
  Stencil on_loaded;
  std::vector<double> targets;
  /// Where a spring puts an unknown of the `ReactionBasis` itself into a row.
  struct Spring {
    int row;
    int unknown;
    double weight;
  };
  std::vector<Spring> on_reactions;
  /// How a further force per length, on an edge that can deflect, would add to the targets.
  struct EdgeForce {
    Position at;
    int row;
    double weight;
  };
  std::vector<EdgeForce> edge_forces;
  std::vector<EdgeForce> corner_forces;  ///< The same for a force on a corner.

  /// Returns its index.
  int new_row(double target);
  /// For all terms alike.
  void add(const Position& point, int row, const Jet& weights);
  void add_rows(const Position& point, double weight, const std::vector<Row>& rows);

  [[nodiscard]] int rows() const { return static_cast<int>(targets.size()); }
  /// The left side of each row, without `on_reactions`.
  [[nodiscard]] std::vector<double> apply(const Expansion& expansion) const;
  [[nodiscard]] std::vector<std::vector<double>> apply_to_each(
      std::span<const Expansion> expansions) const;
  /// Adds `on_reactions` to the left sides, for these unknowns of the `ReactionBasis`.
  void add_springs(std::span<const double> forces, std::span<double> sides) const;
};

}  // namespace biritz::fundamental
