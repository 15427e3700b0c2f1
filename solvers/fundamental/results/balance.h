#pragma once

#include "solvers/fundamental/beam/beam.h"
#include "solvers/fundamental/boundary/outline.h"

namespace biritz::fundamental {

/// Scaled forces. The load is integrated from the problem's formulas and the reaction from the
/// solution, so their difference is a check on it.
struct Balance {
  double load = 0;
  double reaction = 0;
};

Balance beam_balance(const ScaledProblem& scaled, const Beam& beam, const Field& field);
Balance plate_balance(const ScaledProblem& scaled, const Loads& loads, const Outline& outline,
                      const Field& field);

}  // namespace biritz::fundamental
