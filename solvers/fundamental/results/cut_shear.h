#pragma once

#include <optional>

#include "solvers/fundamental/results/cut_path.h"

namespace biritz::fundamental {

struct CutTotal {
  double value = 0;
  double error = 0;
};

/// The force, in the user's units, that passes a straight line just to its right, or to its left if
/// the plate lies only there. `singularities` are those on the line. There is none if one of them
/// leaves it open on which side of the line a reaction acts.
std::optional<CutTotal> shear_across(const Curve& line, std::span<const Singularity> singularities,
                                     const FittedSolution& solution, const PathRule& rule);

}  // namespace biritz::fundamental
