#pragma once

#include <memory>

#include "engine/cuda/runtime.h"

namespace biritz::cuda {

Limits limits_of(int device);

/// A stream of its own on this GPU. It may be given lower limits than the GPU's.
std::shared_ptr<Runtime> make_gpu_runtime(int device, const Limits& limits);

}  // namespace biritz::cuda
