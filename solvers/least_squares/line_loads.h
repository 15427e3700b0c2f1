#pragma once

#include "solvers/least_squares/scaled_problem.h"

namespace biritz::lsq {

/// Whether a load, in the user's coordinates, has a part that acts only where an equality such as
/// x == 0.5 holds. One that guards a division or a logarithm does not count.
bool has_part_without_area(const Expr& load, const ScaledProblem& scaled);

}  // namespace biritz::lsq
