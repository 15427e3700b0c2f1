#pragma once

#include "solvers/problem/problem.h"
#include "solvers/problem/reading/json_field.h"

namespace biritz {

/// Adds what makes `Pde::energy` stationary to the problem's other constraints: the Euler-Lagrange
/// equations, the natural conditions where a field is left free, and a multiplier for each
/// integral that is held. `field` gave the density, which took derivatives of `differentiated`.
void add_stationary_conditions(Problem& problem, const JsonField& field,
                               const ExprVector& differentiated);

}  // namespace biritz
