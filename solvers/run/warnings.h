#pragma once

#include <string>
#include <utility>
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

/// The name of a load case, and its warnings.
using CaseWarnings = std::pair<std::string, std::vector<Warning>>;

/// One of each kind: that of the last case to have it, and who else has.
std::vector<Warning> merge_warnings(const std::vector<CaseWarnings>& cases);

/// All of them, for a fresh solution or a stored one.
std::vector<Warning> warnings_about(const Problem& problem, const Solution& solution, int threads);

}  // namespace biritz
