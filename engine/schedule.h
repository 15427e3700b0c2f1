#pragma once

#include <vector>

#include "engine/graph/expr.h"

namespace biritz {

// A schedule is any expression of `step_index`. These are the common ones.

/// initial · factor^step.
Expr exponential_decay(double initial, double factor);

/// values[0] at first, and values[i + 1] from step starts[i] on. `starts` ascends.
Expr piecewise_constant(std::vector<double> values, std::vector<double> starts);

}  // namespace biritz
