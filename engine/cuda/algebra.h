#pragma once

#include <memory>

#include "engine/cuda/runtime.h"
#include "engine/linalg/algebra.h"

namespace biritz::cuda {

/// Any kernel of newton.cuh.
Kernel newton_kernel(Runtime& runtime, const char* name);

/// By cuBLAS and cuSOLVER, in the runtime's queue.
std::shared_ptr<Algebra> make_algebra(std::shared_ptr<Runtime> runtime);

}  // namespace biritz::cuda
