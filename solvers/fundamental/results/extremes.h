#pragma once

#include <vector>

#include "solvers/fundamental/results/summary.h"
#include "solvers/fundamental/results/survey.h"

namespace biritz::fundamental {

/// Climbs from every peak of the survey that could hold an extreme.
std::vector<QuantityRange> find_ranges(const ScaledProblem& scaled, const Solution& solution,
                                       const Survey& survey, int threads);

}  // namespace biritz::fundamental
