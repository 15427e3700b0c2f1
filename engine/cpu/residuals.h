#pragma once

#include <cstddef>

#include "engine/newton/newton_backend.h"

namespace biritz::cpu {

/// 256 MB. A Jacobian that fits is computed once a step, and any other again for each solve.
constexpr std::size_t kJacobianBlockSize = std::size_t{1} << 25U;

/// A step evaluates its residuals many times, so it keeps so many numbers of its points: all that
/// the sampler gives, or none if those would take more room than a block.
std::size_t kept_numbers(const PlannedTerm& term);

/// `threads` = 0 means all cores.
newton::NewtonBackend make_newton_backend(int threads, std::size_t block_size = kJacobianBlockSize);

}  // namespace biritz::cpu
