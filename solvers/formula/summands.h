#pragma once

#include "engine/graph/expr.h"

namespace biritz {

/// The terms of a formula's outermost sum, with their signs and constant factors multiplied in.
ExprVector summands(const Expr& formula);

}  // namespace biritz
