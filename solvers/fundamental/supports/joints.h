#pragma once

#include <string>
#include <vector>

#include "solvers/fundamental/boundary/outline.h"

// A holder is what a reaction is given for. They are counted through the plate's supports, and
// then through the parts of its boundary.
namespace biritz::fundamental {

int holder_count(const Problem& problem);
const std::string& holder_name(const Problem& problem, int holder);
/// That of an edge, whose part may be a stretch under a wall.
int holder_of(const NormalizedProblem& scaled, int part);

/// The edges and the walls that hold a point rigidly, each once.
std::vector<int> holders_at(const NormalizedProblem& scaled, const Outline& outline, Vec2 at,
                            double tolerance = kSamePlace);

/// A place where a wall ends.
struct WallEnd {
  const Corner* corner = nullptr;  ///< If it is on the boundary.
  /// Whether the wall meets a smooth edge at a right angle, or runs straight on. Otherwise the
  /// forces on those that meet here may each be infinite, and only their sum be finite.
  bool is_regular = false;
  /// What acts within this distance is shared equally among the holders.
  double shared_radius = 0;
};

WallEnd wall_end_at(const NormalizedProblem& scaled, const Outline& outline, Vec2 at);

}  // namespace biritz::fundamental
