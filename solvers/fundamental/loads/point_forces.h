#pragma once

#include "solvers/fundamental/setup/normalized_problem.h"

namespace biritz::fundamental {

/// The solution in an endless plane or space. In space, the equation is of the second order.
std::shared_ptr<const Term> under_point_forces(const Operator& equation,
                                               std::span<const PointForce> forces);

}  // namespace biritz::fundamental
