#pragma once

#include <optional>
#include <string>

#include "solvers/problem/problem.h"
#include "solvers/solve.h"

namespace biritz {

/// Sets `rel` from the problem's `reference`. Turns the outcome to `not_converged` if an `exact`
/// that supplied data proves to be no solution, as the problem solved is then not the one meant.
void compare_answer(const Problem& problem, int threads, Result& result);

/// What to say of a converged answer that is much further from `exact` than its error allows.
std::optional<std::string> disagreement_with_exact(const Problem& problem, const Result& result);

}  // namespace biritz
