#pragma once

#include <optional>
#include <string>

#include "solvers/fundamental/setup/normalized_problem.h"

namespace biritz::fundamental {

/// How a plate or a beam can move without bending, in words, if its supports let it.
std::optional<std::string> find_rigid_motion(const NormalizedProblem& scaled);

/// The independent ways in which it could, if it had no foundation.
int count_rigid_motions(const NormalizedProblem& scaled);

}  // namespace biritz::fundamental
