#pragma once

#include <span>
#include <vector>

#include "solvers/fundamental/boundary/outline.h"
#include "solvers/geometry/curve_tree.h"

namespace biritz::fundamental {

/// Estimates how far the solution can be continued out of the domain before it meets a singularity:
/// a corner, a site, or the mirror image of one. Poles must lie within that distance.
class LocalFeatureSize {
 public:
  /// It refers to the outline and the sites.
  LocalFeatureSize(const NormalizedProblem& scaled, const Outline& outline,
                   std::span<const Feature> sites);

  [[nodiscard]] double corner_radius(const Corner& corner) const;
  /// On the edge with this index. The corners must have their radii.
  [[nodiscard]] double size(int index, double t) const;

 private:
  [[nodiscard]] double size_by_corners(int index, Vec2 at) const;
  /// What another edge allows.
  [[nodiscard]] double size_by_edge(int index, double t, int other) const;

  const Outline& outline_;
  std::span<const Feature> sites_;
  double largest_;
  CurveTree edges_;  ///< Each with its index for its part.
  /// By edge, those that meet it, and by stretch likewise.
  std::vector<std::vector<int>> next_edges_;
  std::vector<std::vector<int>> next_stretches_;
};

}  // namespace biritz::fundamental
