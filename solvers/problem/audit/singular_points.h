#pragma once

#include <vector>

#include "engine/graph/expr.h"
#include "solvers/geometry/domain.h"

namespace biritz {

/// Places where a formula may be infinite or undefined, however small they are: for each divisor,
/// root and logarithm that interval bounds cannot clear, a point where its operand is at its worst.
std::vector<Point> singular_points(const Expr& formula, const Domain& domain);

}  // namespace biritz
