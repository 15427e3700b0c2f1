#include "solvers/neural/pinn/training/switches.h"

#include <algorithm>
#include <optional>

#include "engine/evaluator.h"
#include "engine/graph/node.h"
#include "solvers/geometry/quadrature.h"
#include "solvers/neural/pinn/ansatz/span.h"

namespace biritz::pinn {
namespace {

/// What changes its value where this operation jumps or kinks, if it ever does.
std::optional<Expr> branch_of(const Expr& expression) {
  const Op op = expression.node().op;
  const ExprVector& operands = expression.node().operands;
  if (op == Op::less || op == Op::less_equal || op == Op::floor) return expression;
  if (op == Op::abs || op == Op::sign) return operands[0] < 0.0;
  if (op == Op::min || op == Op::max) return operands[0] < operands[1];
  return std::nullopt;
}

/// As functions of one coordinate, which is t.
ExprVector branches_in_time(const Pde& pde) {
  ExprVector formulas;
  for (const Constraint& constraint : pde.constraints) {
    formulas.insert(formulas.end(), {constraint.residual, constraint.where});
  }
  const auto is_foreign = [&](const Expr& part) {
    const Node& node = part.node();
    return node.op == Op::symbol || (node.op == Op::input && node.index != pde.space);
  };
  ExprVector branches;
  for (const Expr& part : topological_order(formulas)) {
    const std::optional<Expr> branch = branch_of(part);
    if (!branch || std::ranges::any_of(topological_order({*branch}), is_foreign)) continue;
    branches.push_back(substitute(*branch, ExprVector(pde.inputs.size(), coordinate(0))));
  }
  return branches;
}

}  // namespace

std::vector<double> switching_times(const Pde& pde) {
  constexpr int kIntervals = 1 << 14;
  const Span whole = whole_span(pde);
  std::vector<double> grid(kIntervals);
  for (int i = 0; i < kIntervals; ++i)
    grid[i] = whole.start + whole.length() * (i + 0.5) / kIntervals;
  std::vector<double> times;
  for (const Expr& branch : branches_in_time(pde)) {
    const Evaluator evaluator({branch}, 1);
    const std::vector<double> values = evaluator(grid, 1);
    for (int i = 1; i < kIntervals; ++i) {
      if (values[i] == values[i - 1]) continue;
      times.push_back(bisect(grid[i - 1], grid[i],
                             [&](double t) { return evaluator({&t, 1}, 1)[0] != values[i - 1]; }));
    }
  }
  std::ranges::sort(times);
  const auto repeats =
      std::ranges::unique(times, [&](double a, double b) { return b - a < 1e-9 * whole.length(); });
  times.erase(repeats.begin(), repeats.end());
  return times;
}

}  // namespace biritz::pinn
