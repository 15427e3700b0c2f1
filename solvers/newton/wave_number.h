#pragma once

#include "solvers/problem/problem.h"

namespace biritz {

/// Roughly ‖∇f‖/‖f‖ for the source f, in radians across the domain. 0 if there is no source.
double source_wave_number(const Problem& problem);

}  // namespace biritz
