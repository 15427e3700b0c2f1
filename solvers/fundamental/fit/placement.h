#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "engine/linalg/matrix.h"
#include "solvers/fundamental/basis/sources.h"
#include "solvers/fundamental/boundary/conditions.h"
#include "solvers/fundamental/boundary/outline.h"
#include "solvers/fundamental/supports/reaction_basis.h"

namespace biritz::fundamental {

/// Sources of one kind. Each of their neurons is an unknown, unless they are tied together.
struct Cluster {
  SourceKind kind = SourceKind::pole;
  std::vector<Position> sites;
  /// If it is not empty: a row for each neuron, and a column for each unknown, whose function is
  /// that sum of the neurons.
  Matrix ties;
  /// If it is positive, the sites are all the centre of a hole with this radius, and stand for the
  /// terms of its `LaurentSeries`.
  double hole_radius = 0;
  int loop = 0;  ///< In 2-D, that of the outline which it serves. Holes count from 1.

  [[nodiscard]] int unknowns(const Operator& equation) const {
    return ties.columns() > 0 ? ties.columns()
                              : static_cast<int>(sites.size()) * neurons_per_source(kind, equation);
  }
};

/// The neurons of one level, and the boundary conditions on them.
struct Placement {
  std::vector<Cluster> clusters;
  Conditions fitted;
  Conditions fresh;  ///< The same at other points.
  /// The fresh rows on small features of the data that no neurons follow, each with the factor that
  /// turns its misfit into one of u.
  std::vector<std::pair<int, double>> watched;
  /// How high a peak of the data may be that is too narrow even for those rows.
  double hidden_peak = 0;
  /// In 2-D. Its unknowns follow those of the clusters.
  std::optional<ReactionBasis> reactions;
  /// In 2-D, the first of the fitted rows of each hole, and then that of the supports.
  std::vector<int> hole_rows;
};

/// Gives the placement of each level, from 1. It refers to the arguments from which it was made.
using Planner = std::function<Placement(int level)>;

Planner plan_in_plane(const NormalizedProblem& scaled, const Outline& outline);
Planner plan_in_space(const NormalizedProblem& scaled);

}  // namespace biritz::fundamental
