#pragma once

#include "solvers/problem/problem.h"

namespace biritz {

/// Throws InputError if a load has a part that acts only on a line or at a point, or a boundary
/// datum one without length or area. No method would feel it.
void check_loads_have_area(const Problem& problem);

}  // namespace biritz
