#pragma once

#include "solvers/problem/problem.h"
#include "solvers/run/run.h"

// The modes that a problem's `analysis` asks for, by the Rayleigh-Ritz method on static solutions.
// docs/internals/least-squares.md describes it.
namespace biritz::fundamental {

/// The unloaded problem whose static solutions serve for the analysis. It may have another
/// foundation.
Problem static_problem_of(const Problem& problem);

/// Refines until the estimated error of every frequency or load factor meets `solver.tolerance`.
void find_modes(const Problem& problem, Run& run);

}  // namespace biritz::fundamental
