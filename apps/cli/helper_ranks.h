#pragma once

#include "solvers/solve.h"

// Under a launcher only rank 0 runs the command. The other ranks read no file and write none: they
// sleep until they are sent a problem, and take their share of solving it.
namespace biritz::app {

/// `solve` on rank 0, which first sends the others all that they need to join in.
Result solve_on_ranks(const Problem& problem, const SolveOptions& given);

/// What the other ranks do, until they are dismissed.
void help_first_rank(const Ranks& ranks);
void dismiss_helpers(const Ranks& ranks);

}  // namespace biritz::app
