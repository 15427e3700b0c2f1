#pragma once

#include "solvers/fundamental/results/summary.h"

namespace biritz {

/// As `summarize_plate`, for a plate or a beam with a `PlateLaw`. The extremes leave out the
/// `rough_corners`, and those of the forces are only rough if the moments grow fast at one.
PlateSummary summarize_law(const Problem& problem, const Solution& solution, int threads);

}  // namespace biritz
