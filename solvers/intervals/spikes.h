#pragma once

#include <span>

#include "engine/graph/expr.h"
#include "solvers/intervals/region.h"

namespace biritz::intervals {

/// Whether some part of the formula stands out only where a switch is tied, as x == 0.5 does, and
/// so on a set that has no measure in any of the regions. A part that guards a division, a
/// logarithm or a power at that very place does not count.
bool has_spike(const Expr& formula, std::span<const Region> regions);

}  // namespace biritz::intervals
