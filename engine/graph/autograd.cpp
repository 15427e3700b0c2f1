#include "engine/graph/autograd.h"

#include <numbers>
#include <ranges>
#include <unordered_map>

#include "engine/graph/node.h"

namespace biritz {
namespace {

Expr unary_derivative(const Expr& result) {
  const Expr& a = result.node().operands[0];
  switch (result.node().op) {
    case Op::negate:
      return -1.0;
    case Op::abs:
      return sign(a);
    case Op::sqrt:
      return 0.5 / result;
    case Op::exp:
      return result;
    case Op::log:
      return 1.0 / a;
    case Op::sin:
      return cos(a);
    case Op::cos:
      return -sin(a);
    case Op::tan:
      return 1.0 + square(result);
    case Op::asin:
      return 1.0 / sqrt(1.0 - square(a));
    case Op::acos:
      return -1.0 / sqrt(1.0 - square(a));
    case Op::atan:
      return 1.0 / (1.0 + square(a));
    case Op::sinh:
      return operation(Op::cosh, {a});
    case Op::cosh:
      return operation(Op::sinh, {a});
    case Op::tanh:
      return 1.0 - square(result);
    case Op::erf:
      return 2 * std::numbers::inv_sqrtpi * exp(-square(a));
    default:  // Piecewise constant, or a stopped gradient.
      return 0.0;
  }
}

/// Selects rather than multiplies by 0 or 1, so that a NaN in the other branch stays there.
Expr branch(const Expr& condition, bool taken_if_true, const Expr& factor) {
  return taken_if_true ? select(condition, factor, 0.0) : select(condition, 0.0, factor);
}

}  // namespace

Expr chain(const Expr& result, int operand, const Expr& factor) {
  const Node& node = result.node();
  if (factor.is_zero()) return factor;
  if (node.network) return differentiated_leaf(result, {.axes = {operand}}) * factor;
  if (node.operands.size() == 1) return unary_derivative(result) * factor;

  const Expr& a = node.operands[0];
  const Expr& b = node.operands[1];
  const bool first = operand == 0;
  switch (node.op) {
    case Op::add:
      return factor;
    case Op::subtract:
      return first ? factor : -factor;
    case Op::multiply:
      return factor * (first ? b : a);
    case Op::divide:
      return (first ? factor : -factor * result) / b;
    case Op::pow:
      return factor * (first ? b * pow(a, b - 1.0) : result * log(a));
    case Op::atan2:
      return factor * (first ? b : -a) / (square(a) + square(b));
    case Op::min:
      return branch(a < b, first, factor);
    case Op::max:
      return branch(a > b, first, factor);
    case Op::select:
      return first ? 0.0 : branch(a, operand == 1, factor);
    default:  // Comparisons.
      return 0.0;
  }
}

ExprVector reverse_gradient(const Expr& output, int input_count) {
  ExprVector gradient(input_count);
  std::unordered_map<const Node*, Expr> adjoints{{&output.node(), 1.0}};
  const ExprVector order = topological_order({output});
  for (const Expr& expression : std::views::reverse(order)) {
    const Node& node = expression.node();
    const Expr adjoint = adjoints[&node];
    if (node.op == Op::input && node.index < input_count) {
      gradient[node.index] = gradient[node.index] + adjoint;
    }
    for (int k = 0; k < std::ssize(node.operands); ++k) {
      Expr& total = adjoints[&node.operands[k].node()];
      total = total + chain(expression, k, adjoint);
    }
  }
  return gradient;
}

}  // namespace biritz
