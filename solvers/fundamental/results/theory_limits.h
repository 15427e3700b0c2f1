#pragma once

#include <vector>

#include "solvers/run/warnings.h"

namespace biritz {

/// Row-major points that cover the plate evenly, and then those where extremes gather.
std::vector<double> survey_points(const Problem& problem);

/// Where the solution of a plate or a beam breaks an assumption of the linear theory of thin
/// plates: a small deflection, no deformation by shear, and contact with the foundation. Also
/// where its supports or its forces are not what they seem.
std::vector<Warning> passed_theory_limits(const Problem& problem, const Solution& solution,
                                          int threads);

}  // namespace biritz
