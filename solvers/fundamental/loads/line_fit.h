#pragma once

#include <memory>

#include "solvers/fundamental/basis/line_forces.h"
#include "solvers/fundamental/setup/normalized_problem.h"

namespace biritz::fundamental {

struct LineFit {
  std::shared_ptr<const LineForces> forces;
  double misfit = 0;  ///< The integral of what its polynomials may miss, in absolute value.
};

/// Follows a user's load per length along a scaled line with polynomials.
LineFit fit_line_load(const NormalizedProblem& scaled, const Segment& line, const Expr& load);

}  // namespace biritz::fundamental
