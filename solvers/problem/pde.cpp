#include "solvers/problem/pde.h"

#include <fmt/format.h>

#include "engine/graph/symbols.h"

namespace biritz {
namespace {

// No name in a formula has a space.
constexpr const char* kCurvatureName = "edge curvature";
std::string normal_name(int axis) { return fmt::format("normal {}", axis); }

}  // namespace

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
