#pragma once

#include "solvers/problem/problem.h"
#include "solvers/problem/reading/json_field.h"

// What a typed problem must meet. Each fails as `JsonField` does.
namespace biritz {

/// Whatever the residual always computes from the inputs alone must be finite on its place, act on
/// more than a point or a line of it, and stay within the tables that it reads.
void check_data(const Problem& problem, const Constraint& constraint, const JsonField& field);

/// Every unknown is read, and the equations and the initial conditions are as many as they need.
void check_counts(const Pde& pde, const JsonField& root);

/// No derivative is higher than those of a network.
void check_orders(const Pde& pde);

}  // namespace biritz
