#pragma once

#include <vector>

#include "solvers/fundamental/boundary/corner.h"
#include "solvers/fundamental/setup/prepared_problem.h"

namespace biritz::fundamental {

/// A rule for integrals over the whole boundary, which is finer at each level. Its lengths are
/// areas in 3-D, and 1 in 1-D. A graded one crowds toward the corners of an outline.
std::vector<EdgeNode> surface_rule(const PreparedProblem& prepared, int level, bool is_graded);

std::vector<Position> places_of(std::span<const EdgeNode> nodes);

}  // namespace biritz::fundamental
