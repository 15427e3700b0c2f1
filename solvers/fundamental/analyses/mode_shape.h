#pragma once

#include <span>
#include <vector>

#include "solvers/fundamental/analyses/ritz.h"
#include "solvers/fundamental/setup/normalized_problem.h"

namespace biritz::fundamental {

/// The modes, each scaled so that its greatest deflection is +1.
std::vector<Expansion> shapes_with_unit_peak(const TrialSpace& space,
                                             std::span<const RitzPair> pairs,
                                             const NormalizedProblem& scaled);

}  // namespace biritz::fundamental
