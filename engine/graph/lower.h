#pragma once

#include "engine/graph/expr.h"
#include "kernels/program.h"

namespace biritz {

/// The straight-line program for expressions that contain no network. Equal subexpressions are
/// computed once, so equal outputs name the same instruction.
Program lower(const ExprVector& outputs);

}  // namespace biritz
