#pragma once

#include "solvers/problem/problem.h"
#include "solvers/solution.h"

namespace biritz {

struct Approach {
  Method method = Method::least_squares;  ///< Never `automatic`.
  Optimizer optimizer = Optimizer::adam;  ///< For the networks.
};

/// Settles what the problem's `solver` leaves to `auto`. `checkpoint` is that of a run to resume,
/// or null.
Approach choose_approach(const Problem& problem, const Archive* checkpoint);

}  // namespace biritz
