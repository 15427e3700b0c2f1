#pragma once

#include <span>
#include <vector>

#include "solvers/neural/pinn/ansatz/span.h"
#include "solvers/problem/problem.h"

namespace biritz::pinn {

/// lift + factor·N meets some conditions, whatever N is.
struct Lifting {
  Expr lift;
  Expr factor = 1.0;  ///< Its root mean square is about 1.
};

/// The indices of the constraints that can be built in: those that give a field's value, by a
/// smooth formula, at the start or on faces of a box, and agree where they meet; and those that
/// give a constant value on a ball or an ellipse.
std::vector<int> buildable_conditions(const Problem& problem);

/// For the field's own among `built_in`, which are buildable. Without any, the lift is `offset`.
Lifting lifting_of(const Problem& problem, int field, std::span<const int> built_in, double offset,
                   Span span);

}  // namespace biritz::pinn
