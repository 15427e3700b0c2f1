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

/// A sentence on a piece of the boundary that has no condition, though its field diffuses or flows
/// in there. `find_freedom` misses such a piece if it holds only a thin layer of the domain.
std::optional<std::string> find_missing_condition(const Problem& problem, pinn::Span span,
                                                  const TimeWindow& window);

}  // namespace biritz::linearized
