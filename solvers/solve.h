#pragma once

#include <memory>
#include <string>

#include "solvers/run/options.h"

namespace biritz {

struct Problem;
class Run;

/// Throws the InputError that `solve` would throw before it starts, if any: a method that cannot
/// impose a condition, or more memory than there is. Returns the method's name.
std::string check_solvable(const Problem& problem, const SolveOptions& options);

Result solve(const Problem& problem, const SolveOptions& options);

/// A solve that serves another run's error estimate, with that run's time, progress and notes.
Result solve_within(Run& run, Problem problem);

/// Compiles into the cache the GPU kernels that Adam would begin this problem with, if any. Another
/// solve may run meanwhile. It never throws: `solve` will meet the same failure, and deal with it.
void compile_ahead(const Problem& problem, const SolveOptions& options) noexcept;

/// The inverse of `Solution::archive`. Throws InputError if the contents do not fit together.
std::shared_ptr<const Solution> restore_solution(const Problem& problem, const Archive& archive);

}  // namespace biritz
