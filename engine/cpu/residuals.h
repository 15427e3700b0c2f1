#pragma once

#include <cstdint>
#include <memory>

#include "engine/newton/processor.h"

namespace biritz::cpu {

std::unique_ptr<newton::Residuals> make_residuals(const newton::ResidualPlan& plan,
                                                  std::uint64_t seed, int threads);

}  // namespace biritz::cpu
