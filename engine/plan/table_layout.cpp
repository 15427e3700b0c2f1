#include "engine/plan/table_layout.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "engine/graph/lower.h"
#include "engine/graph/node.h"
#include "engine/plan/jets.h"

namespace biritz {
namespace {

/// What needs a row, with repeats.
ExprVector find_data(const Jets& jets, int dimension, DataRows data_rows) {
  ExprVector found = coordinates(dimension);
  const auto consider = [&](const ExprVector& parts) {
    for (const Expr& part : parts) {
      if (!part.node().reads_network && !part.constant()) found.push_back(part);
    }
  };
  for (const std::vector<ExprVector>& streams : jets.inputs)
    std::ranges::for_each(streams, consider);
  if (data_rows == DataRows::network_inputs) return found;
  consider(jets.outputs);
  for (const Expr& part : topological_order(jets.outputs)) {
    if (part.node().reads_network) consider(part.node().operands);
  }
  return found;
}

/// Appends the distinct ones to `rows`, and returns the row of each.
std::unordered_map<const Node*, int> share_rows(const ExprVector& data, ExprVector& rows) {
  // Lowering finds those that are equal.
  const std::vector<int> instructions = lower(data).outputs;
  std::unordered_map<int, int> row_of_instruction;
  std::unordered_map<const Node*, int> row_of_node;
  for (std::size_t i = 0; i < data.size(); ++i) {
    const auto [entry, is_new] =
        row_of_instruction.try_emplace(instructions[i], static_cast<int>(rows.size()));
    if (is_new) rows.push_back(data[i]);
    row_of_node[&data[i].node()] = entry->second;
  }
  return row_of_node;
}

}  // namespace

void TableLayout::reassign_rows() {
  ExprVector moved = coordinates(row_count);
  int next = static_cast<int>(data.size());
  for (NetworkUse& use : uses) {
    const int old = std::exchange(use.first_row, next);
    for (int row = 0; row < use.jet.rows(); ++row) moved[old + row] = coordinate(next++);
  }
  outputs = substitute(outputs, moved);
}

TableLayout lay_out_table(const ExprVector& expressions, const std::vector<Network>& networks,
                          int dimension, DataRows data_rows) {
  const Jets jets = find_jets(expressions, networks, dimension);
  TableLayout layout{.uses = jets.uses, .outputs = jets.outputs};
  const ExprVector data = find_data(jets, dimension, data_rows);
  const std::unordered_map<const Node*, int> row_of = share_rows(data, layout.data);
  const int first_jet = layout.row_count = static_cast<int>(layout.data.size());
  if (jets.uses.empty() && data_rows == DataRows::network_inputs) return layout;

  for (std::size_t i = 0; i < layout.uses.size(); ++i) {
    NetworkUse& use = layout.uses[i];
    use.first_row += first_jet;
    layout.row_count += use.jet.rows();
    for (std::size_t stream = 0; stream < use.jet.inputs.size(); ++stream) {
      for (const Expr& input : jets.inputs[i][stream]) {
        use.jet.inputs[stream].sources.push_back(
            input.constant() ? InputSource{.constant = input.node().constant}
                             : InputSource{.row = row_of.at(&input.node())});
      }
    }
  }
  layout.outputs = rewrite(jets.outputs, [&](const Expr& part) -> std::optional<Expr> {
    if (part.node().op == Op::network) return coordinate(first_jet + part.node().index);
    const auto found = row_of.find(&part.node());
    if (found == row_of.end()) return std::nullopt;
    return coordinate(found->second);
  });
  return layout;
}

}  // namespace biritz
