#pragma once

#include <memory>

#include "engine/cuda/designs/path.h"

namespace biritz::cuda {

/// The memory to take all of a step's points at once.
double layered_step_bytes(const Plan& plan, DataType type);

/// cuBLAS products with one elementwise kernel after each. Serves every plan.
std::unique_ptr<Path> make_layered_path(const PathContext& context);

}  // namespace biritz::cuda
