#pragma once

#include "engine/linalg/qr.h"
#include "solvers/fundamental/fit/placement.h"

// The unknowns of a placement, as the columns of a matrix. One call of `fit_columns` then serves
// any number of loads.
namespace biritz::fundamental {

int count_unknowns(const Placement& placement, const Operator& equation);

/// The left side of any conditions for each unknown in turn, and then `sides` columns of zeros.
Matrix system_of(const Placement& placement, const Operator& equation, const Conditions& conditions,
                 int sides = 0);

/// The unknowns that best meet the fitted conditions, for each column of right sides.
Matrix fit_placement(const Placement& placement, const Operator& equation, const Matrix& sides,
                     FitPlace& place);

/// The neurons with these values of the unknowns, as one term for each kind.
Expansion collapse(const Placement& placement, const Operator& equation,
                   std::span<const double> unknowns);

/// Those of the unknowns that belong to the `ReactionBasis`.
std::span<const double> reaction_unknowns(const Placement& placement,
                                          std::span<const double> unknowns);

}  // namespace biritz::fundamental
