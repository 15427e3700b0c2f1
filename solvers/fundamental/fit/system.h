#pragma once

#include "solvers/fundamental/fit/placement.h"
#include "solvers/fundamental/setup/refusals.h"

// The unknowns of a placement, as the columns of a matrix, and their fit.
namespace biritz::fundamental {

int count_unknowns(const Placement& placement, const Operator& equation);

struct SystemSize {
  int rows = 0;
  std::vector<int> unknowns;  ///< By loop of the outline. The supports' count for the outer one.
  int sides = 1;
};

SystemSize size_of(const Placement& placement, const Operator& equation);
FitCost cost_of_qr(double rows, double columns);
/// Of `fit_placement`.
FitCost cost_of(const SystemSize& size);

/// The left side of any conditions for each unknown in turn. The blocks refer to the arguments.
std::vector<ColumnBlock> columns_of(const Placement& placement, const Operator& equation,
                                    const Conditions& conditions);
Matrix system_of(const Placement& placement, const Operator& equation,
                 const Conditions& conditions);

/// The unknowns that best meet the fitted conditions, for each column of `sides`. Many holes are
/// fitted by iteration, and if that fails, by QR or not at all: then it throws TooLarge.
Matrix fit_placement(const Placement& placement, const Operator& equation, const Matrix& sides,
                     FitPlace& place);

/// The neurons with these values of the unknowns, as one term for each kind.
Expansion collapse(const Placement& placement, const Operator& equation,
                   std::span<const double> unknowns);

/// Those of the unknowns that belong to the `ReactionBasis`.
std::span<const double> reaction_unknowns(const Placement& placement,
                                          std::span<const double> unknowns);

}  // namespace biritz::fundamental
