#pragma once

#include <cstdint>
#include <vector>

#include "kernels/network_shape.h"

namespace biritz {

/// One network's part of `initial_weights`. Each number depends on its place among all of them.
void append_initial_parameters(const NetworkShape& shape, std::uint64_t seed,
                               std::vector<double>& parameters);

}  // namespace biritz
