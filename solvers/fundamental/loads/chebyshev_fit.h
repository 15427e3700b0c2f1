#pragma once

#include <memory>

#include "engine/linalg/qr.h"
#include "solvers/fundamental/basis/series.h"
#include "solvers/fundamental/boundary/conditions.h"
#include "solvers/fundamental/setup/normalized_problem.h"

namespace biritz::fundamental {

/// A polynomial of this total degree that meets the load at random points. Of the many that do, it
/// is the one that best meets the `tie_breaker`, which may be empty.
std::shared_ptr<Series> fit_chebyshev(const Expr& load, const NormalizedProblem& scaled, int degree,
                                      const Conditions& tie_breaker, FitPlace& place);

}  // namespace biritz::fundamental
