#pragma once

#include <memory>

#include "engine/cuda/runtime.h"

namespace biritz::emulator {

constexpr cuda::Limits kH100{.architecture = 90,
                             .multiprocessors = 132,
                             .shared_bytes = 227 << 10,
                             .workspace_bytes = 1U << 30U,
                             .memory_bytes = std::size_t{80} << 30U};

/// A device with these limits that runs the product's kernels, compiled by the host's compiler.
/// Reading or writing past the end of a buffer or of shared memory ends the process.
std::shared_ptr<cuda::Runtime> make_emulated_runtime(const cuda::Limits& limits,
                                                     bool linkable = true);

}  // namespace biritz::emulator
