#pragma once

#include <vector>

#include "solvers/fundamental/fitted_solution.h"
#include "solvers/fundamental/results/summary.h"

namespace biritz::fundamental {

/// How far from singular points the design values are taken, in the user's units.
double design_distance(const Problem& problem);

/// Climbs from every peak of the survey that could hold an extreme. The solutions are load cases of
/// one plate, whose searches go in step.
std::vector<std::vector<QuantityRange>> find_ranges(std::span<const Solution* const> solutions,
                                                    int threads);

}  // namespace biritz::fundamental
