#pragma once

#include <optional>
#include <random>
#include <string>

#include "solvers/estimate/linearized/correction.h"

namespace biritz::linearized {

/// A sentence on what can change while no residual does, if anything can. The corrector must have
/// the least damping, and is left with it.
std::optional<std::string> find_freedom(const Problem& problem, Corrector& corrector,
                                        std::mt19937_64& random);

}  // namespace biritz::linearized
