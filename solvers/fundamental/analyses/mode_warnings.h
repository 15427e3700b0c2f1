#pragma once

#include "solvers/run/warnings.h"

namespace biritz {

/// Where the real plate's modes differ from those of the analysis.
std::vector<Warning> mode_warnings(const Problem& problem, const Solution& solution);

}  // namespace biritz
