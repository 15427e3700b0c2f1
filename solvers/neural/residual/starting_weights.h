#pragma once

#include <cstdint>
#include <vector>

#include "engine/network.h"
#include "solvers/neural/residual/attempts.h"

namespace biritz {

/// For the attempt's networks, which all have the same shape. They start as the function 0, or as
/// that of `earlier` if the attempt continues from it.
Weights starting_weights(std::vector<Network> networks, const Attempt& attempt, std::uint64_t seed,
                         const Weights& earlier);

}  // namespace biritz
