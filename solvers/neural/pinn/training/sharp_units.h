#pragma once

#include <cstdint>

#include "solvers/neural/pinn/loss/terms.h"
#include "solvers/neural/pinn/training/fit.h"

namespace biritz::pinn {

/// The same function, with more units in the first tanh layer. They are steep, and turn where the
/// residuals are largest. Training alone does not find a thin layer that lies far from any smooth
/// answer.
Window with_sharp_units(const Problem& problem, const Terms& terms, const Fit& fit,
                        std::uint64_t seed);

}  // namespace biritz::pinn
