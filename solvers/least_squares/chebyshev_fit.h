#pragma once

#include <memory>

#include "solvers/least_squares/conditions.h"
#include "solvers/least_squares/monitor.h"
#include "solvers/least_squares/scaled_problem.h"
#include "solvers/least_squares/series.h"

namespace biritz::lsq {

/// A polynomial of this total degree that meets the load at random points. Of the many that do, it
/// is the one that best meets the `guide`, which may be empty.
std::shared_ptr<Series> fit_chebyshev(const Expr& load, const ScaledProblem& scaled, int degree,
                                      const Conditions& guide, Monitor& monitor);

}  // namespace biritz::lsq
