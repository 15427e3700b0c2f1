#pragma once

#include "engine/graph/expr.h"

namespace biritz {

// Symbolic derivatives in the coordinates, for expressions that contain no network. They exploit
// which coordinates each node depends on, so sums and products over 100 axes stay small. They throw
// InputError where the result would pass a million nodes.

ExprVector gradient(const Expr& function, int dimension);
Expr laplacian(const Expr& function);

}  // namespace biritz
