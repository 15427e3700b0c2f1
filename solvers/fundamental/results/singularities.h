#pragma once

#include <vector>

#include "solvers/fundamental/boundary/outline.h"
#include "solvers/fundamental/results/forces.h"

namespace biritz::fundamental {

/// Where the solution of a 2-D plate is singular.
std::vector<Singularity> find_singularities(const ScaledProblem& scaled, const Outline& outline,
                                            const Field& field);

}  // namespace biritz::fundamental
