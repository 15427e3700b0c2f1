#pragma once

#include "solvers/fundamental/setup/prepared_problem.h"

namespace biritz::fundamental {

/// Scaled forces. The load is integrated from the problem's formulas and the reaction from the
/// solution, so their difference is a check on it.
struct Balance {
  double load = 0;
  double reaction = 0;
};

Balance balance_of(const PreparedProblem& prepared, const Expansion& expansion);

}  // namespace biritz::fundamental
