#pragma once

#include <memory>
#include <vector>

#include "solvers/fundamental/basis/line_forces.h"
#include "solvers/fundamental/basis/patch.h"
#include "solvers/fundamental/loads/scan.h"
#include "solvers/fundamental/setup/normalized_problem.h"

namespace biritz::fundamental {

/// The distributed loads in two or three dimensions, sorted by how they are met.
struct Loads {
  /// From regions, and from those summands of the formula that are polynomials, or nearly so,
  /// between lines and ellipses.
  std::vector<std::shared_ptr<const Patch>> patches;
  std::vector<std::shared_ptr<const LineForces>> lines;  ///< Those inside the plate.
  /// The integral of what their polynomials and rounding may miss, in absolute value.
  double patch_misfit = 0;

  /// The other summands, in scaled coordinates, and their scan.
  Expr rest;
  std::vector<Cell> cells;
};

Loads sort_loads(const NormalizedProblem& scaled);

/// Those of the loads and of the columns.
std::vector<std::shared_ptr<const Patch>> patches_of(const NormalizedProblem& scaled,
                                                     const Loads& loads);

/// The cells of a formula's scan that reach into the domain.
std::vector<Cell> scan_domain(const Expr& formula, const NormalizedProblem& scaled);

}  // namespace biritz::fundamental
