#pragma once

#include "solvers/problem/problem.h"

namespace biritz {

/// Fills in the fields, the trained constants and the constraints of a plate or a beam that has a
/// `PlateLaw` and its conditions, and the defaults for its training.
void state_plate(Problem& problem);

}  // namespace biritz
