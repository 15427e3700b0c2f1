#include "engine/graph/expr.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "engine/graph/node.h"
#include "kernels/op_table.h"

namespace biritz {
namespace {

/// Whole powers up to this one become multiplications, which are much faster than pow.
constexpr double kLargestExpandedPower = 64;

Expr fold(Op op, const ExprVector& constants) {
  std::array<double, 3> values{};
  std::ranges::transform(constants, values.begin(),
                         [](const Expr& a) { return a.node().constant; });
  const auto function = for_arithmetic_op(op, [](auto tag) {
    return +[](double a, double b, double c) { return apply<decltype(tag)::value>(a, b, c); };
  });
  return function(values[0], values[1], values[2]);
}

Expr whole_power(const Expr& base, int exponent) {
  if (exponent < 0) return 1.0 / whole_power(base, -exponent);
  if (exponent == 0) return 1.0;
  const Expr even_part = square(whole_power(base, exponent / 2));
  return exponent % 2 == 0 ? even_part : even_part * base;
}

std::optional<Expr> simplify_product(const Expr& a, const Expr& b) {
  if (b.constant()) return b * a;
  const std::optional<double> factor = a.constant();
  if (!factor) return std::nullopt;
  if (*factor == 0) return a;
  if (*factor == 1) return b;
  // Repeated differentiation stacks constant factors.
  const Node& other = b.node();
  if (other.op == Op::negate) return -a * other.operands[0];
  if (other.op == Op::multiply && other.operands[0].constant()) {
    return (a * other.operands[0]) * other.operands[1];
  }
  return std::nullopt;
}

std::optional<Expr> simplify_power(const Expr& base, const Expr& exponent) {
  const std::optional<double> power = exponent.constant();
  if (!power) return std::nullopt;
  if (*power == 0.5) return sqrt(base);
  if (*power != std::floor(*power) || std::abs(*power) > kLargestExpandedPower) return std::nullopt;
  return whole_power(base, static_cast<int>(*power));
}

/// The identities that keep derivative graphs small. At least one operand is not a constant.
std::optional<Expr> simplify(Op op, const ExprVector& operands) {
  const Expr& a = operands.front();
  const Expr& b = operands.back();
  switch (op) {
    case Op::negate:
      if (a.node().op == Op::negate) return a.node().operands[0];
      break;
    case Op::add:
      if (a.is_zero()) return b;
      if (b.is_zero()) return a;
      break;
    case Op::subtract:
      if (a.is_zero()) return -b;
      if (b.is_zero()) return a;
      break;
    case Op::multiply:
      return simplify_product(a, b);
    case Op::divide:
      if (a.is_zero() || b.constant() == 1.0) return a;
      break;
    case Op::pow:
      return simplify_power(a, b);
    case Op::select:
      if (a.constant()) return operands[a.is_zero() ? 2 : 1];
      if (b.constant() && b.constant() == operands[1].constant()) return b;
      break;
    default:
      break;
  }
  return std::nullopt;
}

Expr balanced(Op op, std::span<const Expr> items, double if_empty) {
  if (items.empty()) return if_empty;
  if (items.size() == 1) return items.front();
  const std::size_t half = items.size() / 2;
  return operation(
      op, {balanced(op, items.first(half), if_empty), balanced(op, items.subspan(half), if_empty)});
}

Expr table_node(Op op, std::vector<double> table, const Expr& operand) {
  if (table.empty()) throw std::invalid_argument("a table needs at least one entry");
  if (table.size() == 1) return op == Op::lookup ? table.front() : 0.0;
  return make_expr({.op = op,
                    .operands = {operand},
                    .table = std::make_shared<const std::vector<double>>(std::move(table))});
}

const Expr& replacement_of(int axis, const ExprVector& replacements) {
  if (axis >= std::ssize(replacements)) {
    throw std::invalid_argument("an expression uses a coordinate that its points lack");
  }
  return replacements[axis];
}

/// Whether each of these coordinates is replaced by itself.
bool keeps_axes(const ExprVector& replacements, const std::vector<int>& axes) {
  return std::ranges::all_of(axes, [&](int axis) {
    const Node& node = replacement_of(axis, replacements).node();
    return node.op == Op::input && node.index == axis;
  });
}

/// A value is the network at other inputs. A derivative stays one in the old coordinates, which
/// become its operands.
Expr moved_network(Node leaf, const ExprVector& replacements) {
  const NetworkInputs& inputs = *leaf.inputs;
  if (leaf.derivative.order() == 0) {
    leaf.inputs = make_inputs(substitute(inputs.values, replacements));
  } else {
    leaf.operands.assign(inputs.axes.back() + 1, 0.0);
    for (const int axis : inputs.axes) leaf.operands[axis] = replacement_of(axis, replacements);
  }
  return make_expr(std::move(leaf));
}

}  // namespace

Expr::Expr(double constant) : Expr(make_expr({.op = Op::constant, .constant = constant})) {}

std::optional<double> Expr::constant() const {
  return node_->op == Op::constant ? std::optional(node_->constant) : std::nullopt;
}

Expr coordinate(int axis) { return make_expr({.op = Op::input, .index = axis}); }

ExprVector coordinates(int dimension) {
  ExprVector result;
  result.reserve(dimension);
  for (int axis = 0; axis < dimension; ++axis) result.push_back(coordinate(axis));
  return result;
}

Expr uniform(int index) { return make_expr({.op = Op::uniform, .index = index}); }
Expr step_index() { return make_expr({.op = Op::step}); }

Expr operation(Op op, const ExprVector& operands) {
  if (!is_arithmetic(op) || std::ssize(operands) != operand_count(op)) {
    throw std::invalid_argument("not an arithmetic operation with this many operands");
  }
  if (std::ranges::all_of(operands, [](const Expr& a) { return a.constant().has_value(); })) {
    return fold(op, operands);
  }
  const std::optional<Expr> simpler = simplify(op, operands);
  return simpler ? *simpler : make_expr({.op = op, .operands = operands});
}

Expr operator-(const Expr& a) { return operation(Op::negate, {a}); }
Expr operator+(const Expr& a, const Expr& b) { return operation(Op::add, {a, b}); }
Expr operator-(const Expr& a, const Expr& b) { return operation(Op::subtract, {a, b}); }
Expr operator*(const Expr& a, const Expr& b) { return operation(Op::multiply, {a, b}); }
Expr operator/(const Expr& a, const Expr& b) { return operation(Op::divide, {a, b}); }
Expr operator<(const Expr& a, const Expr& b) { return operation(Op::less, {a, b}); }
Expr operator<=(const Expr& a, const Expr& b) { return operation(Op::less_equal, {a, b}); }
Expr operator>(const Expr& a, const Expr& b) { return b < a; }
Expr operator>=(const Expr& a, const Expr& b) { return b <= a; }
Expr equal(const Expr& a, const Expr& b) { return operation(Op::equal, {a, b}); }

Expr select(const Expr& condition, const Expr& if_not_zero, const Expr& if_zero) {
  return operation(Op::select, {condition, if_not_zero, if_zero});
}

Expr square(const Expr& a) { return a * a; }
Expr pow(const Expr& base, const Expr& exponent) { return operation(Op::pow, {base, exponent}); }
Expr sqrt(const Expr& a) { return operation(Op::sqrt, {a}); }
Expr abs(const Expr& a) { return operation(Op::abs, {a}); }
Expr sign(const Expr& a) { return operation(Op::sign, {a}); }
Expr floor(const Expr& a) { return operation(Op::floor, {a}); }
Expr exp(const Expr& a) { return operation(Op::exp, {a}); }
Expr log(const Expr& a) { return operation(Op::log, {a}); }
Expr sin(const Expr& a) { return operation(Op::sin, {a}); }
Expr cos(const Expr& a) { return operation(Op::cos, {a}); }
Expr tanh(const Expr& a) { return operation(Op::tanh, {a}); }
Expr min(const Expr& a, const Expr& b) { return operation(Op::min, {a, b}); }
Expr max(const Expr& a, const Expr& b) { return operation(Op::max, {a, b}); }

Expr sum(std::span<const Expr> terms) { return balanced(Op::add, terms, 0); }
Expr product(std::span<const Expr> factors) { return balanced(Op::multiply, factors, 1); }

Expr dot(const ExprVector& a, const ExprVector& b) {
  if (a.size() != b.size()) throw std::invalid_argument("dot: the vectors differ in length");
  ExprVector terms;
  terms.reserve(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) terms.push_back(a[i] * b[i]);
  return sum(terms);
}

Expr squared_norm(const ExprVector& a) { return dot(a, a); }

Expr lookup(std::vector<double> table, const Expr& position) {
  return table_node(Op::lookup, std::move(table), position);
}

Expr search(std::vector<double> table, const Expr& key) {
  return table_node(Op::search, std::move(table), key);
}

Expr stop_gradient(const Expr& a) {
  return a.node().reads_network ? make_expr({.op = Op::stop_gradient, .operands = {a}}) : a;
}

Expr substitute(const Expr& expression, const ExprVector& replacements) {
  return substitute(ExprVector{expression}, replacements).front();
}

ExprVector substitute(const ExprVector& expressions, const ExprVector& replacements) {
  const auto replacement = [&](const Expr& leaf) -> std::optional<Expr> {
    const Node& node = leaf.node();
    if (node.op == Op::input) return replacement_of(node.index, replacements);
    if (node.symbol && !keeps_axes(replacements, node.symbol->axes)) {
      throw std::invalid_argument("the symbol " + node.symbol->name + " is not bound");
    }
    if (node.network && node.operands.empty() && !keeps_axes(replacements, node.inputs->axes)) {
      return moved_network(node, replacements);
    }
    return std::nullopt;
  };
  return rewrite(expressions, replacement);
}

}  // namespace biritz
