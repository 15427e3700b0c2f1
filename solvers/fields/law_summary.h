#pragma once

#include "solvers/fundamental/results/summary.h"

namespace biritz {

/// As `summarize_plate`, for a plate or a beam with a `PlateLaw`. A quantity that may be unbounded
/// at some corner has only rough extremes.
PlateSummary summarize_law(const Problem& problem, const Solution& solution, int threads);

}  // namespace biritz
