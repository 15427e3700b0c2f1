#pragma once

#include <optional>
#include <vector>

#include "engine/graph/expr.h"
#include "solvers/geometry/curve.h"

namespace biritz::fundamental {

/// A formula that holds to the left of a closed rim, and is 0 elsewhere.
struct Piece {
  std::vector<Curve> rim;
  Expr formula;
};

/// Whether the formula has a comparison, or a function with a jump or a kink.
bool has_switch(const Expr& formula);

/// Writes a formula of two coordinates, within the box of these half-sides about the origin, as a
/// sum of pieces that have no switch. It fails unless every switch is along a straight line, a
/// circle or an ellipse with its axes along x and y.
std::optional<std::vector<Piece>> split_at_switches(const Expr& formula, Vec2 half_sides);

}  // namespace biritz::fundamental
