#pragma once

#include <optional>
#include <string>

#include "solvers/least_squares/scaled_problem.h"

namespace biritz::lsq {

/// How a plate or a beam can move without bending, in words, if its supports let it.
std::optional<std::string> find_rigid_motion(const ScaledProblem& scaled);

}  // namespace biritz::lsq
