#pragma once

#include <vector>

#include "solvers/fundamental/basis/line_forces.h"
#include "solvers/fundamental/boundary/outline.h"

namespace biritz::fundamental {

/// The panels on which a wall's reaction is sought at one level. They shrink, and have ever fewer
/// shapes, toward each place where the reaction is not smooth.
std::vector<LinePanel> wall_panels(const NormalizedProblem& scaled, const Outline& outline,
                                   const SupportLayout::Wall& wall, int level);

}  // namespace biritz::fundamental
