#pragma once

#include <string>

#include "engine/cuda/designs/fused/stages.h"

namespace biritz::cuda {

/// Completes a design of the kind `registers` that has its slots, or says why it cannot.
std::string fit_registers(FusedDesign& design, const Plan& plan, const Limits& limits);

}  // namespace biritz::cuda
