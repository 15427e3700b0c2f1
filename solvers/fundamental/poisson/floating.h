#pragma once

#include "solvers/fundamental/fit/scheme.h"

namespace biritz::fundamental {

/// For a Poisson problem that gives only the slope. It takes the answers of `scheme`, and adds the
/// constant that makes their mean 0, or that of `exact`. Its first level, and the check of that
/// level's size, throw InputError if the sources and the flux do not balance.
std::unique_ptr<Scheme> with_fixed_mean(std::unique_ptr<Scheme> scheme,
                                        const PreparedProblem& prepared, double tolerance);

}  // namespace biritz::fundamental
