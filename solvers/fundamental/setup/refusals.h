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

/// Throws TooLarge if a level with a system of this size would take too much time or memory.
void check_affordable(const Problem& problem, int level, double rows, double columns);

/// Throws the InputError of a problem whose first level is too large.
[[noreturn]] void refuse_size(const Problem& problem);

}  // namespace biritz::fundamental
