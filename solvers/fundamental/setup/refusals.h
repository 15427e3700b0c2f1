#pragma once

#include "solvers/fundamental/setup/normalized_problem.h"

namespace biritz::fundamental {

/// Thrown where a level would take more points, time or memory than is allowed.
struct TooLarge {};

inline constexpr const char* kCauseOfSize =
    "Many corners and holes, narrow slots, very stiff foundations and fast-varying boundary data "
    "need many neurons";

/// Throws an InputError about a key of the problem's file.
[[noreturn]] void refuse(const Problem& problem, std::string_view key, const std::string& cause);

/// Throws InputError if a load acts on nothing, or a plate is not held.
void check_well_posed(const NormalizedProblem& scaled);

/// Throws InputError if the problem passes a limit of the method, or is not held.
void check_limits(const NormalizedProblem& scaled);

struct FitCost {
  double operations = 0;  ///< Those of a QR factorisation that would take as long.
  double bytes = 0;
};

/// Whether it leaves half of the memory, and takes no more than minutes.
bool is_affordable(FitCost cost);

/// Throws TooLarge if a level would take too much time or memory.
void check_affordable(const Problem& problem, int level, FitCost cost);

/// Throws the InputError of a problem whose first level is too large.
[[noreturn]] void refuse_size(const Problem& problem);

}  // namespace biritz::fundamental
