#pragma once

#include "solvers/problem/problem.h"

namespace biritz::fundamental {

/// Throws InputError if a load or a boundary datum has a part that acts only where an equality such
/// as x == 0.5 holds. One that guards a division, a logarithm or a power at that very place does
/// not count.
void check_loads_have_area(const Problem& problem);

}  // namespace biritz::fundamental
