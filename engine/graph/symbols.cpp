#include "engine/graph/symbols.h"

#include <algorithm>
#include <utility>

#include "engine/graph/calculus.h"
#include "engine/graph/node.h"

namespace biritz {

Expr symbol(std::string name, std::vector<int> axes) {
  std::ranges::sort(axes);
  return make_expr(
      {.op = Op::symbol,
       .symbol = std::make_shared<const Symbol>(Symbol{std::move(name), std::move(axes)})});
}

Expr bind_symbols(const Expr& expression, const SymbolBindings& bindings) {
  return bind_symbols(ExprVector{expression}, bindings).front();
}

ExprVector bind_symbols(const ExprVector& expressions, const SymbolBindings& bindings) {
  std::map<std::pair<std::string, Derivative>, Expr> bound;
  return rewrite(expressions, [&](const Expr& leaf) -> std::optional<Expr> {
    const Node& node = leaf.node();
    if (!node.symbol || !bindings.contains(node.symbol->name)) return std::nullopt;
    const auto [entry, is_new] = bound.try_emplace({node.symbol->name, node.derivative});
    if (is_new) entry->second = derivative(bindings.at(node.symbol->name), node.derivative);
    return entry->second;
  });
}

}  // namespace biritz
