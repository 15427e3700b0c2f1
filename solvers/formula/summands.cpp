#include "solvers/formula/summands.h"

#include <utility>

#include "engine/graph/node.h"

namespace biritz {

ExprVector summands(const Expr& formula) {
  constexpr std::size_t kMostSummands = 1000;
  ExprVector found;
  std::vector<std::pair<double, Expr>> waiting{{1, formula}};
  while (!waiting.empty()) {
    const auto [factor, term] = waiting.back();
    waiting.pop_back();
    const Node& node = term.node();
    const bool has_room = found.size() + waiting.size() < kMostSummands;
    if (has_room && (node.op == Op::add || node.op == Op::subtract)) {
      waiting.emplace_back(factor, node.operands[0]);
      waiting.emplace_back(node.op == Op::add ? factor : -factor, node.operands[1]);
    } else if (node.op == Op::multiply && node.operands[0].constant()) {
      waiting.emplace_back(factor * *node.operands[0].constant(), node.operands[1]);
    } else if (node.op == Op::divide && node.operands[1].constant()) {
      waiting.emplace_back(factor / *node.operands[1].constant(), node.operands[0]);
    } else if (node.op == Op::negate) {
      waiting.emplace_back(-factor, node.operands[0]);
    } else {
      found.push_back(factor * term);
    }
  }
  return found;
}

}  // namespace biritz
