#pragma once

#include <vector>

#include "solvers/problem/pde.h"

namespace biritz::pinn {

/// The times, ascending and within the span, at which a formula of t alone jumps or kinks, as a
/// source that is switched on does. Two within 1/16,384 of the span may be missed.
std::vector<double> switching_times(const Pde& pde);

}  // namespace biritz::pinn
