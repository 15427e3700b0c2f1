#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/cuda/designs/fused/design.h"
#include "engine/cuda/designs/path.h"

namespace biritz::cuda {

/// All that the path compiles.
std::vector<std::string> fused_sources(const Plan& plan, const FusedDesign& design,
                                       const Ranks& ranks);

/// Tensor-core kernels, compiled for this design, in mixed precision.
std::unique_ptr<Path> make_fused_path(const PathContext& context, const FusedDesign& design);

}  // namespace biritz::cuda
