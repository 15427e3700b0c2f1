#pragma once

#include "solvers/fundamental/fit/refinement.h"
#include "solvers/problem/problem.h"

// The modes that a problem's `analysis` asks for, by the Rayleigh-Ritz method on static solutions.
// docs/internals/least-squares.md describes it.
namespace biritz::fundamental {

/// Refines until the estimated error of every frequency or load factor meets `solver.tolerance`.
std::unique_ptr<Refinement> mode_search(const Problem& problem, Run& run);

}  // namespace biritz::fundamental
