#pragma once

#include <vector>

#include "solvers/least_squares/outline.h"
#include "solvers/plate/summary.h"

namespace biritz::lsq {

/// Samples the plate, its `edges` and the `landmarks`, and climbs from the best samples.
std::vector<QuantityRange> find_ranges(const ScaledProblem& scaled, const Solution& solution,
                                       std::span<const Edge> edges,
                                       std::span<const Position> landmarks, int threads);

}  // namespace biritz::lsq
