#include "engine/graph/lower.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <tuple>
#include <unordered_map>

#include "engine/graph/node.h"

namespace biritz {
namespace {

/// Appends it if it is new.
template <class Item>
int index_in(std::vector<Item>& list, const Item& item) {
  const auto index = std::ranges::find(list, item) - list.begin();
  if (index == std::ssize(list)) list.push_back(item);
  return static_cast<int>(index);
}

}  // namespace

Program lower(const ExprVector& outputs) {
  Program program;
  std::unordered_map<const Node*, int> position;
  std::map<std::tuple<Op, std::array<int, 3>, int, std::uint64_t>, int> emitted;
  for (const Expr& expression : topological_order(outputs)) {
    const Node& node = expression.node();
    if (node.op == Op::network) throw std::invalid_argument("a network cannot be used here");
    if (node.symbol)
      throw std::invalid_argument("the symbol " + node.symbol->name + " is not bound");
    Instruction next{.op = node.op, .index = node.index, .constant = node.constant};
    if (node.table) next.index = index_in(program.tables, *node.table);
    if (node.contents) next.index = index_in(program.contents, node.contents);
    std::ranges::transform(node.operands, next.operands.begin(),
                           [&](const Expr& operand) { return position.at(&operand.node()); });
    if (node.op == Op::stop_gradient) {
      position[&node] = next.operands[0];
      continue;
    }
    const auto [entry, is_new] = emitted.try_emplace(
        {next.op, next.operands, next.index, std::bit_cast<std::uint64_t>(next.constant)},
        static_cast<int>(program.code.size()));
    if (is_new) program.code.push_back(next);
    position[&node] = entry->second;
  }
  for (const Expr& output : outputs) program.outputs.push_back(position.at(&output.node()));
  return program;
}

}  // namespace biritz
