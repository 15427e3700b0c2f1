#pragma once

#include <string>
#include <vector>

#include "engine/cuda/designs/fused/design.h"
#include "engine/plan/plan.h"

namespace biritz::cuda {

/// The design as constants, the loss as programs, and the kernel that instantiates them.
std::string passes_source(const Plan& plan, const FusedDesign& design);
/// The taped design's second kernel.
std::string split_gradient_source(const FusedDesign& design);
/// The kernels that write the working copy of the weights.
std::string update_source(const Plan& plan, const FusedDesign& design);

/// The type of a pair of numbers in the design's partial gradients.
const char* partial_pair(const FusedDesign& design);

// For `Routine::constants`. Initialisers name their fields, so that a change to a struct cannot
// shift them unseen.

/// Those that the phases of every design start with.
std::string common_fields(const Operation& operation, MatrixLayout matrix, Patch patch);
/// From the fields of each phase.
std::string phase_table(const char* type, const std::vector<std::string>& phases);

}  // namespace biritz::cuda
