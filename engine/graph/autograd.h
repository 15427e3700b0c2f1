#pragma once

#include "engine/graph/expr.h"

namespace biritz {

/// `factor` times the derivative of a node in one of its operands. This is the one place that knows
/// the operations' derivatives. The result is an ordinary graph, so it can be differentiated again.
Expr chain(const Expr& result, int operand, const Expr& factor);

/// Reverse mode: the derivative of `output` in each of its first `input_count` inputs.
ExprVector reverse_gradient(const Expr& output, int input_count);

}  // namespace biritz
