#pragma once

#include <string>

#include "engine/cuda/fused/design.h"
#include "engine/plan.h"

namespace biritz::cuda {

/// The design as constants, the loss as programs, and the kernels that instantiate them.
std::string fused_source(const Plan& plan, const FusedDesign& design);

}  // namespace biritz::cuda
