#pragma once

#include "solvers/problem/problem.h"

namespace biritz {

/// Roughly ‖∇f‖/‖f‖ for the source f, in radians across the domain. 0 if it is negligible.
double source_wave_number(const Problem& problem);

}  // namespace biritz
