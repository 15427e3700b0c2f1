#pragma once

#include "solvers/problem/problem.h"

namespace biritz {

/// Fills in the fields, the trained constants and the constraints of a plate or a beam that has a
/// `PlateLaw` and its conditions, and the defaults for its training.
void state_plate(Problem& problem);

/// The integral of a formula over the domain, to about five digits.
double integral_over(const Domain& domain, const Expr& formula);

}  // namespace biritz
