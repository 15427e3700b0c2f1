#include "engine/graph/node.h"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace biritz {
namespace {

Expr with_operands(const Expr& expression, ExprVector operands) {
  const Node& old = expression.node();
  const auto same_node = [](const Expr& a, const Expr& b) { return &a.node() == &b.node(); };
  if (std::ranges::equal(operands, old.operands, same_node)) return expression;
  if (is_arithmetic(old.op)) return operation(old.op, operands);
  Node node = old;
  node.operands = std::move(operands);
  return make_expr(std::move(node));
}

void require_no_network(const ExprVector& inputs) {
  if (contains(inputs, {Op::network, Op::symbol})) {
    throw std::invalid_argument(
        "the inputs of a network cannot depend on anything that is trained");
  }
}

}  // namespace

Expr make_expr(Node node) {
  node.reads_network =
      node.op == Op::network ||
      std::ranges::any_of(node.operands, [](const Expr& a) { return a.node().reads_network; });
  if (node.table && node.reads_network) {
    throw std::invalid_argument("a position in a table cannot depend on a network");
  }
  if (node.network && !node.operands.empty()) require_no_network(node.operands);
  if (node.index < 0) throw std::invalid_argument("coordinates and random numbers count from 0");
  return Expr(std::make_shared<const Node>(std::move(node)));
}

std::shared_ptr<const NetworkInputs> make_inputs(ExprVector values, bool are_whole_point) {
  require_no_network(values);
  std::vector<int> axes = axes_read(values);
  return std::make_shared<const NetworkInputs>(
      NetworkInputs{std::move(values), std::move(axes), are_whole_point});
}

Expr differentiated_leaf(const Expr& leaf, const Derivative& by) {
  Node node = leaf.node();
  node.derivative = node.derivative * by;
  return make_expr(std::move(node));
}

std::vector<int> axes_read(const ExprVector& roots) {
  std::set<int> axes;
  for (const Expr& part : topological_order(roots)) {
    if (part.node().op == Op::input) axes.insert(part.node().index);
  }
  return {axes.begin(), axes.end()};
}

bool contains(const ExprVector& roots, std::initializer_list<Op> ops) {
  return std::ranges::any_of(topological_order(roots), [&](const Expr& part) {
    return std::ranges::count(ops, part.node().op) > 0;
  });
}

bool is_schedule(const Expr& expression) {
  return !contains({expression}, {Op::input, Op::uniform, Op::column, Op::network, Op::symbol});
}

ExprVector topological_order(const ExprVector& roots) {
  ExprVector order;
  std::unordered_set<const Node*> seen;
  // An explicit stack, since a derived formula can be deeper than the call stack allows.
  std::vector<std::pair<const Expr*, std::size_t>> stack;
  const auto visit = [&](const Expr& expression) {
    if (seen.insert(&expression.node()).second) stack.emplace_back(&expression, 0);
  };
  for (const Expr& root : roots) {
    visit(root);
    while (!stack.empty()) {
      auto& [expression, next] = stack.back();
      if (next < expression->node().operands.size()) {
        visit(expression->node().operands[next++]);
      } else {
        order.push_back(*expression);
        stack.pop_back();
      }
    }
  }
  return order;
}

ExprVector rewrite(const ExprVector& roots,
                   const std::function<std::optional<Expr>(const Expr&)>& replacement) {
  std::unordered_map<const Node*, Expr> rebuilt;
  const auto translated = [&](const ExprVector& expressions) {
    ExprVector result;
    result.reserve(expressions.size());
    for (const Expr& expression : expressions) result.push_back(rebuilt.at(&expression.node()));
    return result;
  };
  for (const Expr& expression : topological_order(roots)) {
    const std::optional<Expr> given = replacement(expression);
    rebuilt.emplace(
        &expression.node(),
        given ? *given : with_operands(expression, translated(expression.node().operands)));
  }
  return translated(roots);
}

}  // namespace biritz
