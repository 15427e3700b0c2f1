#include "solvers/intervals/enclosure.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/graph/lower.h"

namespace biritz::intervals {
namespace {

Interval plus(Interval a, Interval b) { return enclose(Op::add, a, b); }
Interval scaled(double factor, Interval a) { return enclose(Op::multiply, {factor, factor}, a); }

/// constant + b·y + yᵀQy, where y is the offset from a ball's centre along some of the axes.
struct QuadraticForm {
  double constant = 0;
  double slope = 0;    ///< At least the length of b.
  Interval curvature;  ///< Holds the eigenvalues of Q.
  AxisSet axes;
  bool is_exact = false;  ///< Whether `slope` is that length itself.

  [[nodiscard]] bool is_linear() const { return curvature.magnitude().high == 0; }
  [[nodiscard]] Interval curvature_along(const AxisSet& more) const {
    return more == axes ? curvature : join(curvature, {});
  }
  [[nodiscard]] QuadraticForm times(double factor) const {
    return {factor * constant, std::abs(factor) * slope, scaled(factor, curvature), axes, is_exact};
  }
};

QuadraticForm sum_of(const QuadraticForm& a, const QuadraticForm& b) {
  const double constant = a.constant + b.constant;
  const AxisSet axes = a.axes | b.axes;
  if ((a.axes & b.axes).any()) {
    return {constant, a.slope + b.slope, plus(a.curvature_along(axes), b.curvature_along(axes)),
            axes};
  }
  return {constant, std::hypot(a.slope, b.slope),
          join((a.axes.any() ? a : b).curvature, (b.axes.any() ? b : a).curvature), axes,
          (a.is_exact || a.axes.none()) && (b.is_exact || b.axes.none())};
}

std::optional<QuadraticForm> product_of(const QuadraticForm& a, const QuadraticForm& b, bool same) {
  if (a.axes.none()) return b.times(a.constant);
  if (!a.is_linear() || !b.is_linear()) return std::nullopt;
  const double most = a.slope * b.slope;
  QuadraticForm product{a.constant * b.constant,
                        std::abs(a.constant) * b.slope + std::abs(b.constant) * a.slope,
                        {same ? 0 : -most, most},
                        a.axes | b.axes};
  if (same && a.axes.count() == 1 && a.is_exact) product.curvature.low = most;
  return product;
}

std::optional<QuadraticForm> combine(Op op, const QuadraticForm& a, const QuadraticForm& b,
                                     bool same) {
  if (op == Op::add) return sum_of(a, b);
  if (op == Op::subtract) return sum_of(a, b.times(-1));
  if (op == Op::multiply) return product_of(a, b, same);
  if (op == Op::divide && b.axes.none()) return a.times(1 / b.constant);
  return std::nullopt;
}

/// Bounds on the slope of a step, and on that of the logarithm of its magnitude.
struct Slope {
  double plain = INFINITY;
  double relative = INFINITY;
};

double times_or_zero(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

/// A bound on the derivative of a smooth function of one operand.
double derivative_bound(Op op, Interval a, Interval result) {
  const double least = a.magnitude().low;
  const double most = a.magnitude().high;
  switch (op) {
      // clang-format off
    case Op::sin: return enclose(Op::cos, a).magnitude().high;
    case Op::cos: return enclose(Op::sin, a).magnitude().high;
    case Op::tan: return 1 + std::pow(result.magnitude().high, 2);
    case Op::atan: return 1 / (1 + least * least);
    case Op::sinh: return std::cosh(most);
    case Op::cosh: return std::sinh(most);
    case Op::tanh: return std::pow(std::cosh(least), -2);
    case Op::erf: return 2 * std::exp(-least * least);
    case Op::asin: case Op::acos: return 1 / std::sqrt(std::max(0.0, 1 - most * most));
    default: return 1;
      // clang-format on
  }
}

/// Below a power of 1 the slope has no bound at 0, but the change across the box has.
Slope slope_of_power(Interval base, Slope slope, double power) {
  const double most = base.magnitude().high;
  const double relative = std::abs(power) * slope.relative;
  if (power < 0) return {.relative = relative};
  return {power < 1 ? std::pow(slope.plain, power)
                    : times_or_zero(power * std::pow(most, power - 1), slope.plain),
          relative};
}

}  // namespace

Enclosure::Enclosure(const ExprVector& formulas)
    : program_(lower(formulas)),
      axes_(size()),
      may_be_flat_(size()),
      limits_(size(), kAnything),
      ranges_(size()) {
  for (int i = 0; i < size(); ++i) {
    const Op op = step(i).op;
    if (op == Op::input) axes_[i].set(step(i).index);
    may_be_flat_[i] = is_switch(op) || is_jump(op);
    for (const int operand : operands_of(step(i))) {
      axes_[i] |= axes_[operand];
      if (may_be_flat_[operand]) may_be_flat_[i] = true;
    }
  }
}

bool Enclosure::has_independent_operands(int i) const {
  return (axes_[step(i).operands[0]] & axes_[step(i).operands[1]]).none();
}

void Enclosure::confine_to(const Ball& ball, bool is_surface) {
  std::vector<std::optional<QuadraticForm>> forms(size());
  for (int i = 0; i < size(); ++i) {
    const Op op = step(i).op;
    const auto& a = forms[step(i).operands[0]];
    const auto& b = forms[step(i).operands[1]];
    std::optional<QuadraticForm> form;
    if (op == Op::constant) {
      form = {.constant = step(i).constant};
    } else if (op == Op::input && step(i).index < std::ssize(ball.center)) {
      form = {
          .constant = ball.center[step(i).index], .slope = 1, .axes = axes_[i], .is_exact = true};
    } else if (op == Op::negate && a) {
      form = a->times(-1);
    } else if (operand_count(op) == 2 && a && b) {
      form = combine(op, *a, *b, &a == &b);
    }
    if (!form) continue;
    const double square = ball.radius * ball.radius;
    const bool is_fixed = is_surface && form->axes.count() == ball.center.size();
    const double reach = form->slope * ball.radius;
    limits_[i] = plus({form->constant - reach, form->constant + reach},
                      enclose(Op::multiply, form->curvature, {is_fixed ? square : 0, square}));
    forms[i] = form;
  }
}

Interval Enclosure::range_from(int i, std::span<const Interval> ranges) const {
  const Op op = step(i).op;
  const auto [a, b, c] = step(i).operands;
  const Interval range = enclose(op, ranges[a], ranges[b], ranges[c], a == b);
  if (op == Op::sign || op == Op::less || op == Op::less_equal || op == Op::equal) {
    const Interval test = switch_test(op, ranges[a], ranges[b]);
    const bool may_tie =
        test.width() == 0 || may_be_flat_[a] || (op != Op::sign && may_be_flat_[b]);
    if (!may_tie && (op == Op::equal || !test.straddles_zero())) {
      const double side = test.low < 0 ? -1 : 1;
      return enclose(op, {side, side});
    }
  }
  return {limits_[i].nearest_to(range.low), limits_[i].nearest_to(range.high)};
}

void Enclosure::bound(std::span<const double> low, std::span<const double> high) {
  for (int i = 0; i < size(); ++i) {
    const Instruction& now = step(i);
    if (now.op == Op::input) {
      ranges_[i] = {low[now.index], high[now.index]};
    } else {
      ranges_[i] =
          now.op == Op::constant ? Interval{now.constant, now.constant} : range_from(i, ranges_);
    }
  }
}

std::vector<bool> Enclosure::unbounded_by_poles(bool must_touch) const {
  std::vector<bool> result(size());
  for (int i = 0; i < size(); ++i) {
    if (std::isfinite(ranges_[i].width())) continue;
    const Op op = step(i).op;
    const Interval base = ranges_[step(i).operands[op == Op::divide ? 1 : 0]];
    const bool vanishes = base.holds_zero() && !(must_touch && base.straddles_zero());
    result[i] = (vanishes && (op == Op::divide || op == Op::log || op == Op::pow)) ||
                std::ranges::any_of(operands_of(step(i)), [&](int j) -> bool { return result[j]; });
  }
  return result;
}

std::vector<double> Enclosure::steepness() const {
  std::vector<Slope> slopes(size());
  const auto slope_of = [&](int i) -> Slope {
    const auto [first, second, third] = step(i).operands;
    const Slope a = slopes[first];
    const Slope b = slopes[second];
    const Interval size_of_a = ranges_[first].magnitude();
    const Interval size_of_b = ranges_[second].magnitude();
    // Along any one axis, only one of two independent operands changes.
    const auto both = [&](double x, double y) {
      return has_independent_operands(i) ? std::max(x, y) : x + y;
    };
    switch (step(i).op) {
      case Op::input:
        return {ranges_[i].width()};
      case Op::negate:
      case Op::abs:
        return a;
      case Op::add:
      case Op::subtract:
        return {both(a.plain, b.plain)};
      case Op::multiply:
        return {
            both(times_or_zero(a.plain, size_of_b.high), times_or_zero(b.plain, size_of_a.high)),
            both(a.relative, b.relative)};
      case Op::divide:
        return {both(a.plain, times_or_zero(b.relative, size_of_a.high)) / size_of_b.low,
                both(a.relative, b.relative)};
      case Op::sqrt:
        return slope_of_power(ranges_[first], a, 0.5);
      case Op::pow:
        if (b.plain == 0) return slope_of_power(ranges_[first], a, ranges_[second].low);
        return {.relative = times_or_zero(a.relative, size_of_b.high) +
                            b.plain * enclose(Op::log, size_of_a).magnitude().high};
      case Op::exp:
        return {.relative = a.plain};
      case Op::log:
        return {a.relative};
      case Op::atan2:
        return {both(a.plain * size_of_b.high, b.plain * size_of_a.high) /
                std::pow(std::hypot(size_of_a.low, size_of_b.low), 2)};
      case Op::min:
      case Op::max:
        return {std::max(a.plain, b.plain)};
      case Op::select:
        if (size_of_a.low > 0) return b;
        return size_of_a.high == 0 ? slopes[third] : Slope{};
      case Op::sign:
      case Op::floor:
      case Op::less:
      case Op::less_equal:
      case Op::equal:
        return {};
      default:
        return {times_or_zero(a.plain, derivative_bound(step(i).op, ranges_[first], ranges_[i]))};
    }
  };
  std::vector<double> result(size());
  for (int i = 0; i < size(); ++i) {
    const Interval magnitude = ranges_[i].magnitude();
    if (ranges_[i].width() == 0) {
      slopes[i] = {0, 0};
      continue;
    }
    const Slope slope = slope_of(i);
    slopes[i] = {std::fmin(slope.plain, slope.relative * magnitude.high),
                 std::fmin(slope.relative, slope.plain / magnitude.low)};
    result[i] = std::isfinite(magnitude.high) ? slopes[i].plain / magnitude.high : INFINITY;
  }
  return result;
}

}  // namespace biritz::intervals
