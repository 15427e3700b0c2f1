#pragma once

#include <cstddef>
#include <memory>

#include "engine/newton/processor.h"

namespace biritz::cpu {

/// 256 MB. A Jacobian that fits is computed once a step, and any other three times.
constexpr std::size_t kJacobianBlockSize = std::size_t{1} << 25U;

/// `threads` = 0 means all cores.
std::unique_ptr<newton::Processor> make_newton_processor(
    int threads, std::size_t block_size = kJacobianBlockSize);

}  // namespace biritz::cpu
