#include "solvers/fundamental/loads/regions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "engine/graph/node.h"
#include "solvers/geometry/regions/convex_region.h"

namespace biritz::fundamental {
namespace {

constexpr int kMostCuts = 400;
constexpr double kRounding = 1e-12;

/// The coefficients of 1, x, y, x², xy and y².
using Quadratic = std::array<double, 6>;

int degree_of(const Quadratic& q) {
  if (q[3] != 0 || q[4] != 0 || q[5] != 0) return 2;
  return q[1] != 0 || q[2] != 0 ? 1 : 0;
}

Quadratic combine(double a, Quadratic first, double b, const Quadratic& second) {
  for (std::size_t i = 0; i < first.size(); ++i) first[i] = a * first[i] + b * second[i];
  return first;
}

std::optional<Quadratic> multiply(const Quadratic& a, const Quadratic& b) {
  if (degree_of(a) + degree_of(b) > 2) return std::nullopt;
  Quadratic product = combine(a[0], b, b[0], a);
  product[0] = a[0] * b[0];
  product[3] += a[1] * b[1];
  product[4] += a[1] * b[2] + a[2] * b[1];
  product[5] += a[2] * b[2];
  return product;
}

std::optional<Quadratic> as_quadratic(const Expr& formula) {
  std::unordered_map<const Node*, Quadratic> known;
  for (const Expr& expression : topological_order({formula})) {
    const Node& node = expression.node();
    const auto operand = [&](int i) { return known.at(&node.operands[i].node()); };
    std::optional<Quadratic> value;
    if (node.op == Op::constant) value = Quadratic{node.constant};
    if (node.op == Op::input) value.emplace().at(1 + node.index) = 1;
    if (node.op == Op::negate) value = combine(-1, operand(0), 0, {});
    if (node.op == Op::add) value = combine(1, operand(0), 1, operand(1));
    if (node.op == Op::subtract) value = combine(1, operand(0), -1, operand(1));
    if (node.op == Op::multiply) value = multiply(operand(0), operand(1));
    if (node.op == Op::divide && degree_of(operand(1)) == 0) {
      value = combine(1 / operand(1)[0], operand(0), 0, {});
    }
    if (!value) return std::nullopt;
    known.emplace(&node, *value);
  }
  return known.at(&formula.node());
}

/// A node that is `below` where `test` is negative, and `above` where it is positive.
struct Switch {
  Expr test;
  Expr below;
  Expr above;
};

std::optional<Switch> as_switch(const Node& node) {
  if (node.operands.empty()) return std::nullopt;
  const Expr& a = node.operands.front();
  const Expr& b = node.operands.back();
  if (node.op == Op::abs) return Switch{a, -a, a};
  if (node.op == Op::sign) return Switch{a, -1.0, 1.0};
  if (node.op == Op::min) return Switch{a - b, a, b};
  if (node.op == Op::max) return Switch{a - b, b, a};
  if (node.op != Op::less && node.op != Op::less_equal) return std::nullopt;
  return Switch{a - b, 1.0, 0.0};
}

Expr replaced(const Expr& formula, const Expr& target, const Expr& replacement) {
  return rewrite({formula}, [&](const Expr& candidate) {
    return &candidate.node() == &target.node() ? std::optional(replacement) : std::nullopt;
  })[0];
}

/// A test of the same sign. One of the form a·√s + b, where a and b are numbers, loses its root.
Expr without_root(const Expr& test) {
  const ExprVector parts = topological_order({test});
  const auto root =
      std::ranges::find(parts, Op::sqrt, [](const Expr& part) { return part.node().op; });
  if (root == parts.end() || !replaced(test, *root, 1.0).constant()) return test;
  const std::optional<Quadratic> line = as_quadratic(replaced(test, *root, coordinate(0)));
  if (!line || degree_of(*line) != 1) return test;
  const double slope = (*line)[1];
  const double radius = -(*line)[0] / slope;
  return slope * (radius > 0 ? root->node().operands[0] - radius * radius : Expr(1.0));
}

/// |a| < c as (a < c)·(−c < a), which spares the cut down the middle of the strip.
Expr without_absolute_bounds(const Expr& formula) {
  return rewrite({formula}, [](const Expr& candidate) -> std::optional<Expr> {
    const Node& node = candidate.node();
    if (node.op != Op::less && node.op != Op::less_equal) return std::nullopt;
    if (node.operands[0].node().op != Op::abs) return std::nullopt;
    const Expr& inner = node.operands[0].node().operands[0];
    return (inner < node.operands[1]) * (-node.operands[1] < inner);
  })[0];
}

/// The line on whose left a linear function is negative, long enough to cross any scaled domain.
Curve zero_line(const Quadratic& q) {
  const double slope = std::hypot(q[1], q[2]);
  const Vec2 normal{q[1] / slope, q[2] / slope};
  const Vec2 foot = -q[0] / slope * normal;
  const Vec2 reach = 4 * Vec2{-normal.y, normal.x};
  return {Segment{foot - reach, foot + reach}};
}

class Splitter {
 public:
  /// Adds the pieces of a formula on a region. Returns whether that was possible.
  bool split(const Expr& formula, const ConvexRegion& region) {
    if (formula.is_zero()) return true;
    if (region.rim.empty()) return !region.is_too_thin;
    for (const Expr& expression : topological_order({formula})) {
      const std::optional<Switch> found = as_switch(expression.node());
      if (!found) continue;
      const std::optional<Quadratic> test = as_quadratic(without_root(found->test));
      if (!test || ++cuts_ > kMostCuts) return false;
      return split_at(*test, replaced(formula, expression, found->below),
                      replaced(formula, expression, found->above), region);
    }
    pieces.push_back({closed(region.rim), formula});
    return true;
  }

  std::vector<Piece> pieces;

 private:
  bool split_at(const Quadratic& q, const Expr& below, const Expr& above,
                const ConvexRegion& region) {
    const Quadratic opposite = combine(-1, q, 0, {});
    if (degree_of(q) == 0) return q[0] != 0 && split(q[0] < 0 ? below : above, region);
    if (degree_of(q) == 1) {
      return split(below, cut(region, zero_line(q))) &&
             split(above, cut(region, zero_line(opposite)));
    }
    if (q[3] + q[5] < 0) return split_at(opposite, above, below, region);
    if (std::abs(q[4] * q[4] - 4 * q[3] * q[5]) < kRounding * (q[3] + q[5]) * (q[3] + q[5]))
      return split_at_strip(q, below, above, region);
    if (q[3] <= 0 || q[5] <= 0 || std::abs(q[4]) > kRounding * (q[3] + q[5])) return false;
    const Vec2 centre{-q[1] / (2 * q[3]), -q[2] / (2 * q[5])};
    const double depth = q[3] * centre.x * centre.x + q[5] * centre.y * centre.y - q[0];
    if (is_lost_in_rounding(depth, q)) return false;
    if (depth <= 0) return split(above, region);
    const Oval oval{centre, {std::sqrt(depth / q[3]), std::sqrt(depth / q[5])}};
    const ConvexRegion inside = cut(region, {oval});
    if (!inside.rim.empty() && inside.borders.size() == region.borders.size())
      return split(below, region);
    // The outside is not convex, so it is taken as the whole less the inside.
    return split(above, region) && split(below - above, inside);
  }

  /// For a test s² + bs + c, where s is linear, such as (x − 0.5)² − 0.01.
  bool split_at_strip(const Quadratic& q, const Expr& below, const Expr& above,
                      const ConvexRegion& region) {
    const Vec2 slope{std::sqrt(std::abs(q[3])), std::copysign(std::sqrt(std::abs(q[5])), q[4])};
    const Vec2 linear{q[1], q[2]};
    if (std::abs(cross(slope, linear)) > kRounding * norm(slope) * norm(linear)) return false;
    const double middle = -dot(slope, linear) / dot(slope, slope) / 2;
    const double depth = middle * middle - q[0];
    if (is_lost_in_rounding(depth, q)) return false;
    if (depth <= 0) return split(above, region);
    const Quadratic past_end{-middle - std::sqrt(depth), slope.x, slope.y};
    const Quadratic before_start{middle - std::sqrt(depth), -slope.x, -slope.y};
    return split(above, cut(region, zero_line(combine(-1, past_end, 0, {})))) &&
           split_at(before_start, below, above, cut(region, zero_line(past_end)));
  }

  static bool is_lost_in_rounding(double depth, const Quadratic& q) {
    return std::abs(depth) < 1e-9 * std::abs(q[0]);
  }

  int cuts_ = 0;
};

}  // namespace

bool has_switch(const Expr& formula) {
  return std::ranges::any_of(topological_order({formula}),
                             [](const Expr& part) { return as_switch(part.node()).has_value(); });
}

std::optional<std::vector<Piece>> split_at_switches(const Expr& formula, Vec2 half_sides) {
  Splitter splitter;
  if (!splitter.split(without_absolute_bounds(formula), centred_box(half_sides)))
    return std::nullopt;
  return std::move(splitter.pieces);
}

}  // namespace biritz::fundamental
