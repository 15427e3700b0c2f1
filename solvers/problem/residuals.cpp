#include "solvers/problem/residuals.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "engine/graph/autograd.h"
#include "engine/graph/node.h"
#include "engine/graph/symbols.h"

namespace biritz {
namespace {

std::optional<int> field_named(const Pde& pde, const std::string& name) {
  const auto field = std::ranges::find(pde.fields, name, &Unknown::name);
  return field == pde.fields.end() ? std::nullopt : std::optional<int>(field - pde.fields.begin());
}

}  // namespace

Expr bind_unknowns(const Pde& pde, const Expr& residual, const ExprVector& fields,
                   const ExprVector& parameters) {
  SymbolBindings bindings;
  for (std::size_t i = 0; i < fields.size(); ++i) bindings[pde.fields.at(i).name] = fields[i];
  for (std::size_t i = 0; i < parameters.size(); ++i)
    bindings[pde.parameters.at(i).name] = parameters[i];
  return bind_symbols(residual, bindings);
}

Expr without_fields(const Pde& pde, const Expr& residual) {
  return bind_unknowns(pde, residual, ExprVector(pde.fields.size()));
}

std::vector<Dependence> dependences(const Pde& pde, const Expr& residual) {
  // Each leaf becomes one more coordinate, to be differentiated in.
  ExprVector meanings = coordinates(static_cast<int>(pde.inputs.size()));
  std::vector<Dependence> found;
  std::map<std::pair<int, Derivative>, Expr> stand_ins;
  const Expr flat = rewrite({residual}, [&](const Expr& leaf) -> std::optional<Expr> {
                      const Node& node = leaf.node();
                      const std::optional<int> field =
                          node.symbol ? field_named(pde, node.symbol->name) : std::nullopt;
                      if (!field) return std::nullopt;
                      const auto [entry, is_new] = stand_ins.try_emplace(
                          {*field, node.derivative}, coordinate(static_cast<int>(meanings.size())));
                      if (is_new) {
                        found.push_back({*field, node.derivative, leaf});
                        meanings.push_back(leaf);
                      }
                      return entry->second;
                    }).front();
  ExprVector partials = reverse_gradient(flat, static_cast<int>(meanings.size()));
  partials.erase(partials.begin(), partials.begin() + std::ssize(pde.inputs));
  partials = rewrite(partials, [&](const Expr& leaf) -> std::optional<Expr> {
    return leaf.node().op == Op::input ? std::optional(meanings[leaf.node().index]) : std::nullopt;
  });
  for (std::size_t i = 0; i < found.size(); ++i) found[i].coefficient = partials[i];
  return found;
}

bool is_linear(const Pde& pde, const Expr& residual) {
  return is_linear_in(residual,
                      [&](const std::string& name) { return field_named(pde, name).has_value(); });
}

bool is_linear_in(const Expr& expression, const std::function<bool(const std::string&)>& counts) {
  std::unordered_map<const Node*, bool> reads;
  for (const Expr& part : topological_order({expression})) {
    const Node& node = part.node();
    const auto operand_reads = [&](const Expr& operand) { return reads.at(&operand.node()); };
    const auto readers = std::ranges::count_if(node.operands, operand_reads);
    reads[&node] = readers > 0 || (node.symbol && counts(node.symbol->name));
    const bool keeps_degree = readers == 0 || node.op == Op::add || node.op == Op::subtract ||
                              node.op == Op::negate || (node.op == Op::multiply && readers == 1) ||
                              (node.op == Op::divide && !operand_reads(node.operands[1])) ||
                              (node.op == Op::select && !operand_reads(node.operands[0]));
    if (!keeps_degree) return false;
  }
  return true;
}

}  // namespace biritz
