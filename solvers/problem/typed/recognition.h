#pragma once

#include "solvers/problem/problem.h"

namespace biritz {

/// If the problem's `pde` is a multiple of (−Δ)^m u = f, with conditions that the built-in equation
/// takes, this fills in its `equation` and its `conditions`.
void recognize_built_in(Problem& problem);

}  // namespace biritz
