#pragma once

#include <string>
#include <vector>

#include "solvers/problem/problem.h"
#include "solvers/solution.h"

namespace biritz {

/// A reason why an answer that solves its equations may not be what the user is after.
struct Warning {
  std::string name;   ///< For programs, such as "large_deflection".
  std::string label;  ///< A few words for a picture. Empty if pictures need not show it.
  std::string message;
};

/// All of them, for a fresh solution or a stored one.
std::vector<Warning> warnings_about(const Problem& problem, const Solution& solution, int threads);

}  // namespace biritz
