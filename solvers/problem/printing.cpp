#include "solvers/problem/printing.h"

#include <fmt/format.h>

#include <map>
#include <unordered_map>

#include "engine/graph/node.h"
#include "solvers/formula/functions.h"

namespace biritz {
namespace {

constexpr std::size_t kLongestFormula = 240;

/// From the loosest.
enum class Binding : unsigned char { comparison, sum, product, power, atom };

struct Printed {
  std::string text;
  Binding binding = Binding::atom;

  [[nodiscard]] std::string at_least(Binding needed) const {
    return binding < needed ? "(" + text + ")" : text;
  }
};

std::string symbol_in_words(const Pde& pde, const Expr& leaf) {
  if (const std::optional<int> axis = normal_axis(leaf)) return "n" + pde.inputs[*axis].name;
  const Node& node = leaf.node();
  std::string text = node.symbol->name + (node.derivative.axes.empty() ? "" : "_");
  for (const int axis : node.derivative.axes) text += pde.inputs[axis].name;
  for (std::size_t i = 0; i < node.derivative.laplacians.size(); ++i) text = "lap(" + text + ")";
  return text;
}

Printed print_operation(const Node& node, const std::vector<Printed>& operands) {
  using enum Binding;
  static const std::map<Op, std::pair<const char*, Binding>> kSigns = {
      {Op::add, {" + ", sum}},           {Op::subtract, {" - ", sum}},
      {Op::multiply, {"*", product}},    {Op::divide, {"/", product}},
      {Op::pow, {"^", power}},           {Op::less, {" < ", comparison}},
      {Op::equal, {" == ", comparison}}, {Op::less_equal, {" <= ", comparison}}};
  const Printed& a = operands.front();
  const Printed& b = operands.back();
  if (node.op == Op::select && a.binding == comparison && operands[1].text == "1" && b.text == "0")
    return a;
  if (node.op == Op::negate) return {"-" + a.at_least(product), product};
  if (node.op == Op::multiply && a.text == b.text) return {a.at_least(atom) + "^2", power};
  if (const auto sign = kSigns.find(node.op); sign != kSigns.end()) {
    const auto [text, binding] = sign->second;
    const auto tighter = static_cast<Binding>(static_cast<int>(binding) + 1);
    const bool chains = binding == sum || binding == product;
    const bool associates = node.op == Op::add || node.op == Op::multiply;
    const std::string right = b.at_least(b.text.starts_with('-') ? atom
                                         : associates            ? binding
                                                                 : tighter);
    return {a.at_least(chains ? binding : tighter) + text + right, binding};
  }
  std::string text = name_of_function(node.op) + "(" + a.text;
  for (std::size_t i = 1; i < operands.size(); ++i) text += ", " + operands[i].text;
  return {text + ")"};
}

}  // namespace

std::string as_formula(const Pde& pde, const Expr& expression) {
  std::unordered_map<const Node*, Printed> printed;
  for (const Expr& part : topological_order({expression})) {
    const Node& node = part.node();
    if (node.table) return "";
    Printed& own = printed[&node];
    if (node.op == Op::constant) {
      own = {fmt::format("{:.6g}", node.constant),
             node.constant < 0 ? Binding::product : Binding::atom};
    } else if (node.operands.empty()) {
      own = {node.symbol ? symbol_in_words(pde, part) : pde.inputs[node.index].name};
    } else {
      std::vector<Printed> operands;
      operands.reserve(node.operands.size());
      for (const Expr& operand : node.operands) operands.push_back(printed.at(&operand.node()));
      own = print_operation(node, operands);
    }
    if (own.text.size() > kLongestFormula) return "";
  }
  return printed.at(&expression.node()).text;
}

}  // namespace biritz
