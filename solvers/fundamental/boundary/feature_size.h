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
  /// It refers to its arguments.
  LocalFeatureSize(const NormalizedProblem& scaled, const Outline& outline,
                   std::span<const Feature> sites);

  [[nodiscard]] double corner_radius(const Corner& corner) const;
  /// On the edge with this index. The corners must have their radii.
  [[nodiscard]] double size(int index, double t) const;
  /// Poles serve best when they stand nearly as deep as the singularities. Where that would bring
  /// them near another part of the boundary, they go in to as little as half of the `size`.
  [[nodiscard]] double pole_depth(int index, double t, double size) const;

 private:
  /// What all but the edge's own shape allow, up to `most`.
  [[nodiscard]] double size_by_others(int index, double t, double most) const;
  [[nodiscard]] bool has_room(Vec2 at, double room) const;
  [[nodiscard]] double size_by_corners(int index, Vec2 at) const;
  /// What another edge allows.
  [[nodiscard]] double size_by_edge(int index, double t, int other) const;

  const NormalizedProblem& scaled_;
  const Outline& outline_;
  std::span<const Feature> sites_;
  double largest_;
  CurveTree edges_;  ///< Each with its index for its part.
  /// By edge, those that meet it, and by stretch likewise.
  std::vector<std::vector<int>> next_edges_;
  std::vector<std::vector<int>> next_stretches_;
};

}  // namespace biritz::fundamental
