#include "solvers/problem/exact_solution.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/evaluator.h"
#include "engine/graph/calculus.h"
#include "engine/graph/lower.h"
#include "engine/graph/node.h"
#include "solvers/formula/spelling.h"

namespace biritz {
namespace {

/// Of a second or higher Laplacian, of which another is to be taken.
constexpr std::size_t kMostOperations = 20'000;

/// The same formula, with one node for each distinct operation. Otherwise every further Laplacian
/// multiplies the copies that the last one made.
Expr without_repeats(const Expr& formula) {
  const Program program = lower({formula});
  ExprVector values;
  for (const Instruction& step : program.code) {
    ExprVector operands;
    for (int i = 0; i < operand_count(step.op); ++i) operands.push_back(values[step.operands[i]]);
    if (!operands.empty()) {
      values.push_back(operation(step.op, operands));
    } else {
      values.push_back(step.op == Op::input ? coordinate(step.index) : Expr(step.constant));
    }
  }
  return values[program.outputs.front()];
}

}  // namespace

std::string ExactSolution::derived(std::string_view datum) const {
  return fmt::format("the {} derived from {}", datum, in_quotes(field_.formula()));
}

Expr ExactSolution::laplacian_power(std::size_t power) {
  while (laplacian_powers_.size() <= power) {
    Expr last = laplacian_powers_.back();
    if (laplacian_powers_.size() > 2) {
      last = without_repeats(last);
      if (topological_order({last}).size() > kMostOperations) {
        field_.fail(
            fmt::format("Δ^{} of this formula has more than {} operations, too many to go on to "
                        "Δ^{}. Give the source and the boundary data, or a simpler formula",
                        laplacian_powers_.size() - 1, kMostOperations, power));
      }
    }
    laplacian_powers_.push_back(field_.blame([&] { return laplacian(last); }));
  }
  return laplacian_powers_[power];
}

Expr ExactSolution::put_into(const Expr& left_side) {
  const auto replacement = [&](const Expr& leaf) -> std::optional<Expr> {
    const Node& node = leaf.node();
    if (!node.symbol || node.symbol->name != "u") return std::nullopt;
    Expr function = laplacian_power(node.derivative.laplacians.size());
    for (const int axis : node.derivative.axes) function = gradient_of(function)[axis];
    return function;
  };
  return rewrite({left_side}, replacement).front();
}

double ExactSolution::corner_force(const Plate& plate, const Curve& before, const Curve& after,
                                   double size) {
  const Expr u = symbol_of_u(2);
  const auto twist = [&](Vec2 n) { return with_normal(twisting_moment(u, plate), {n.x, n.y}); };
  const Expr jump = put_into(twist(before.normal(1)) - twist(after.normal(0)));
  const Expr bends =
      squared_norm(gradient(derivative(u, 0), 2)) + squared_norm(gradient(derivative(u, 1), 2));
  const Expr typical = plate.rigidity * put_into(sqrt(bends) + abs(u) / (size * size));
  const Vec2 corner = after.point(0);
  const Vec2 nearby = after.point(0.5);
  const std::vector<double> values =
      Evaluator({jump, typical}, 2)(Point{corner.x, corner.y, nearby.x, nearby.y}, 1);
  if (!std::isfinite(values[0])) field_.fail(derived("corner force") + " is not finite");
  return std::abs(values[0]) <= 1e-12 * std::max(values[1], values[3]) ? 0 : values[0];
}

const ExprVector& ExactSolution::gradient_of(const Expr& function) {
  ExprVector& known = gradients_[&function.node()];
  if (known.empty()) known = field_.blame([&] { return gradient(function, dimension_); });
  return known;
}

}  // namespace biritz
