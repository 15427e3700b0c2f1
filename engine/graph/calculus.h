#pragma once

#include <vector>

#include "engine/graph/derivative.h"
#include "engine/graph/expr.h"

namespace biritz {

// Symbolic derivatives in the coordinates. They exploit which coordinates each node depends on, so
// sums and products over 100 axes stay small. They throw InputError where the result would pass a
// million nodes. They pass through networks and their inputs, and a plan takes them up to the
// fourth order.

Expr derivative(const Expr& function, int axis);
Expr derivative(const Expr& function, const Derivative& which);
ExprVector gradient(const Expr& function, int dimension);
Expr laplacian(const Expr& function);
/// Σ weights[i] ∂ᵢ², over the first `weights.size()` axes.
Expr laplacian(const Expr& function, const std::vector<double>& weights);

}  // namespace biritz
