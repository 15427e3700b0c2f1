#pragma once

#include <string>

#include "solvers/problem/problem.h"

namespace biritz {

/// The domain, the equation, the conditions and the probes in words, as lines for a terminal.
std::string describe(const Problem& problem);

}  // namespace biritz
