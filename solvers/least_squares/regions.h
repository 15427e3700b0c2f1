#pragma once

#include <optional>
#include <vector>

#include "engine/graph/expr.h"
#include "solvers/least_squares/arc.h"

namespace biritz::lsq {

/// A formula that holds to the left of a closed rim, and is 0 elsewhere.
struct Piece {
  std::vector<Arc> rim;
  Expr formula;
};

/// Whether the formula has a comparison, or a function with a jump or a kink.
bool has_switch(const Expr& formula);

/// The formula's summands, with constant factors multiplied in.
ExprVector summands(const Expr& formula);

/// Writes a formula of two coordinates, within the box of these half-sides about the origin, as a
/// sum of pieces that have no switch. It fails unless every switch is along a straight line, a
/// circle or an ellipse with its axes along x and y.
std::optional<std::vector<Piece>> split_at_switches(const Expr& formula, Vec2 half_sides);

/// The least and the greatest coordinates on a rim, to within a hundredth of its size.
std::pair<Vec2, Vec2> bounds_of(const std::vector<Arc>& rim);

/// Where a rim crosses the line at this x: the height, and +1 if the region is above or −1 if
/// below.
std::vector<std::pair<double, int>> vertical_crossings(const std::vector<Arc>& rim, double x);

bool encloses(const std::vector<Arc>& rim, Vec2 point);

}  // namespace biritz::lsq
