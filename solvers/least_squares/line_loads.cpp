#include "solvers/least_squares/line_loads.h"

#include <algorithm>

#include "engine/graph/node.h"
#include "solvers/least_squares/regions.h"
#include "solvers/least_squares/scan.h"

namespace biritz::lsq {
namespace {

bool has_node(const ExprVector& formulas, bool (*matches)(const Node&)) {
  return std::ranges::any_of(topological_order(formulas),
                             [&](const Expr& part) { return matches(part.node()); });
}

bool makes_steps(const Node& node) {
  return node.op == Op::floor || node.op == Op::sign || node.op == Op::less ||
         node.op == Op::less_equal;
}

bool may_be_undefined(const Node& node) {
  return node.op == Op::log || node.op == Op::pow || node.op == Op::atan2 ||
         (node.op == Op::divide && !node.operands[1].constant());
}

/// Steps can be equal on an area of any size, and kinks too, as in abs(x) == x.
bool holds_on_no_area(const Expr& equality, const ScaledProblem& scaled) {
  constexpr int kTrials = 1000;
  if (has_node(equality.node().operands, makes_steps)) return false;
  const std::vector<double> holds =
      values_of(scaled.in_scaled(equality), scaled.interior_points(kTrials, 0));
  return std::ranges::count(holds, 1.0) == 0;
}

}  // namespace

bool has_part_without_area(const Expr& load, const ScaledProblem& scaled) {
  return std::ranges::any_of(summands(load), [&](const Expr& summand) {
    bool is_found = false;
    const ExprVector elsewhere = rewrite({summand}, [&](const Expr& part) -> std::optional<Expr> {
      if (part.node().op != Op::equal || !holds_on_no_area(part, scaled)) return std::nullopt;
      is_found = true;
      return 0.0;
    });
    return is_found && !has_node(elsewhere, may_be_undefined);
  });
}

}  // namespace biritz::lsq
