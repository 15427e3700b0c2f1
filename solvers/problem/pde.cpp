#include "solvers/problem/pde.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/graph/node.h"
#include "engine/graph/symbols.h"

namespace biritz {
namespace {

// No name in a formula has a space.
constexpr const char* kCurvatureName = "edge curvature";
constexpr std::string_view kNormalPrefix = "normal ";
std::string normal_name(int axis) { return fmt::format("{}{}", kNormalPrefix, axis); }

}  // namespace

std::vector<std::string> input_names(const Pde& pde) {
  std::vector<std::string> names(pde.inputs.size());
  std::ranges::transform(pde.inputs, names.begin(), &Input::name);
  return names;
}

std::vector<std::string> field_names(const Pde& pde) {
  std::vector<std::string> names(pde.fields.size());
  std::ranges::transform(pde.fields, names.begin(), &Unknown::name);
  return names;
}

std::vector<std::string> names_after_space(const Pde& pde) {
  const std::vector<std::string> names = input_names(pde);
  return {names.begin() + pde.space, names.end()};
}

std::optional<int> normal_axis(const Expr& leaf) {
  const Symbol* own = leaf.node().symbol.get();
  if (own == nullptr || !own->name.starts_with(kNormalPrefix)) return std::nullopt;
  return std::stoi(own->name.substr(kNormalPrefix.size()));
}

ExprVector normal_symbols(int dimension) {
  ExprVector normal(dimension);
  for (int axis = 0; axis < dimension; ++axis) normal[axis] = symbol(normal_name(axis));
  return normal;
}

Expr curvature_symbol() { return symbol(kCurvatureName); }

Expr with_normal(const Expr& expression, const ExprVector& normal, const Expr& curvature) {
  SymbolBindings bindings{{kCurvatureName, curvature}};
  for (int axis = 0; axis < std::ssize(normal); ++axis) bindings[normal_name(axis)] = normal[axis];
  return bind_symbols(expression, bindings);
}

}  // namespace biritz
