#pragma once

#include <cuda_runtime_api.h>

#include "engine/cuda/runtime.h"

namespace biritz::cuda {

/// See `Runtime::link`. Empty unless every rank has NCCL and a GPU of its own.
Runtime::Sum link_with_nccl(const Ranks& ranks, int device, cudaStream_t stream);

}  // namespace biritz::cuda
