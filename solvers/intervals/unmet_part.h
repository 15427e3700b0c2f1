#pragma once

#include <vector>

#include "engine/graph/expr.h"
#include "solvers/intervals/region.h"

namespace biritz::intervals {

/// A feature counts as met if this share of uniform points falls on it.
inline constexpr double kLeastMetShare = 1.0 / 512;

/// Bounds on the part of a formula that uniform points do not meet.
struct UnmetPart {
  double height = 0;
  double share = 0;  ///< The integral of its magnitude, over `height` and `Region::whole`.
  Point near;        ///< Where the most of a narrow part may lie. A remote one has no such place.
  double tail = 0;   ///< The height that the points met of a remote part.
};

/// Whether it may be steep or switch in the region, so that it takes many points to meet it.
bool is_sharp(const Expr& formula, const Region& region);

/// Its narrow and remote parts, or none if the bounds show that the points meet all of it.
/// What a fixed amount of work cannot clear counts as not met.
std::vector<UnmetPart> unmet_parts(const Expr& formula, const Region& region);

}  // namespace biritz::intervals
