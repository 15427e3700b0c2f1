#include "solvers/intervals/interval.h"

#include <initializer_list>
#include <numbers>

namespace biritz::intervals {
namespace {

using std::numbers::pi;

Interval hull(std::initializer_list<double> values) {
  if (std::ranges::any_of(values, [](double x) { return std::isnan(x); })) return kAnything;
  return {std::min(values), std::max(values)};
}

Interval times(Interval a, Interval b) {
  const auto product = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  return hull({product(a.low, b.low), product(a.low, b.high), product(a.high, b.low),
               product(a.high, b.high)});
}

Interval reciprocal(Interval a) {
  if (a.straddles_zero() || a.magnitude().high == 0) return kAnything;
  return {a.high == 0 ? -kInfinity : 1 / a.high, a.low == 0 ? kInfinity : 1 / a.low};
}

/// Of a monotonic function, on the part of `a` where it is defined.
template <Op op>
Interval monotonic(Interval a, Interval defined = kAnything) {
  return hull({apply<op>(std::clamp(a.low, defined.low, defined.high)),
               apply<op>(std::clamp(a.high, defined.low, defined.high))});
}

bool holds_phase(Interval a, double phase, double period) {
  return std::floor((a.high - phase) / period) >= std::ceil((a.low - phase) / period);
}

Interval cosine(Interval a) {
  const Interval ends = monotonic<Op::cos>(a);
  return {holds_phase(a, pi, 2 * pi) ? -1 : ends.low, holds_phase(a, 0, 2 * pi) ? 1 : ends.high};
}

Interval power(Interval base, Interval exponent) {
  const Interval logarithm = times(exponent, monotonic<Op::log>(base.magnitude()));
  const Interval size = monotonic<Op::exp>(logarithm);
  return base.low >= 0 ? size : Interval{-size.high, size.high};
}

Interval angle(Interval y, Interval x) {
  if (x.low <= 0 && y.low <= 0 && y.high >= 0) return {-pi, pi};
  return hull({std::atan2(y.low, x.low), std::atan2(y.low, x.high), std::atan2(y.high, x.low),
               std::atan2(y.high, x.high)});
}

Interval enclose_unary(Op op, Interval a) {
  switch (op) {
      // clang-format off
    case Op::negate: return {-a.high, -a.low};
    case Op::abs: return a.magnitude();
    case Op::sign: return monotonic<Op::sign>(a);
    case Op::floor: return monotonic<Op::floor>(a);
    case Op::sqrt: return monotonic<Op::sqrt>(a, {0, kInfinity});
    case Op::exp: return monotonic<Op::exp>(a);
    case Op::log: return monotonic<Op::log>(a, {0, kInfinity});
    case Op::sin: return cosine({a.low - pi / 2, a.high - pi / 2});
    case Op::cos: return cosine(a);
    case Op::tan: return holds_phase(a, pi / 2, pi) ? kAnything : monotonic<Op::tan>(a);
    case Op::asin: return monotonic<Op::asin>(a, {-1, 1});
    case Op::acos: return monotonic<Op::acos>(a, {-1, 1});
    case Op::atan: return monotonic<Op::atan>(a);
    case Op::sinh: return monotonic<Op::sinh>(a);
    case Op::cosh: return monotonic<Op::cosh>(a.magnitude());
    case Op::tanh: return monotonic<Op::tanh>(a);
    case Op::erf: return monotonic<Op::erf>(a);
    default: return kAnything;
      // clang-format on
  }
}

bool overlap(Interval a, Interval b) { return a.low < b.high && b.low < a.high; }

/// Whether exp of this range may hide a peak. Further down the tail a wider range is harmless.
bool is_steep_exponent(Interval a) { return a.high > -36 && a.width() > std::max(8.0, -a.high); }

bool is_steep_divisor(Interval a) { return a.magnitude().high > 8 * a.magnitude().low; }

}  // namespace

Interval enclose(Op op, Interval a, Interval b, Interval c, bool same) {
  switch (op) {
    case Op::add:
      return hull({a.low + b.low, a.high + b.high});
    case Op::subtract:
      return hull({a.low - b.high, a.high - b.low});
    case Op::multiply:
      return same ? times(a.magnitude(), a.magnitude()) : times(a, b);
    case Op::divide:
      return times(a, reciprocal(b));
    case Op::pow:
      return power(a, b);
    case Op::atan2:
      return angle(a, b);
    case Op::min:
      return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::max:
      return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::less:
      return {a.high < b.low ? 1.0 : 0.0, a.low < b.high ? 1.0 : 0.0};
    case Op::less_equal:
      return {a.high <= b.low ? 1.0 : 0.0, a.low <= b.high ? 1.0 : 0.0};
    case Op::equal:
      if (a.high < b.low || b.high < a.low) return {0, 0};
      return {a.width() == 0 && b.width() == 0 ? 1.0 : 0.0, 1};
    case Op::select:
      if (a.magnitude().low > 0) return b;
      return a.magnitude().high == 0 ? c : hull({b.low, b.high, c.low, c.high});
    default:
      return enclose_unary(op, a);
  }
}

bool is_switch(Op op) { return is_switching(op, kAnything, kAnything); }

bool is_jump(Op op) {
  return op == Op::sign || op == Op::floor || op == Op::less || op == Op::less_equal ||
         op == Op::equal || op == Op::select;
}

Interval switch_test(Op op, Interval a, Interval b) {
  if (op == Op::floor) return enclose(Op::sin, {pi * a.low, pi * a.high});
  return operand_count(op) == 2 ? enclose(Op::subtract, a, b) : a;
}

bool is_steep(Op op, Interval a, Interval b) {
  const Interval size = a.magnitude();
  switch (op) {
    case Op::exp:
      return is_steep_exponent(a);
    case Op::sinh:
    case Op::cosh:
      return is_steep_exponent({-size.high, -size.low});
    case Op::tanh:
    case Op::erf:
    case Op::atan:
      return a.width() > std::max(3.0, size.low) && (op == Op::atan || size.low < 18);
    case Op::sin:
    case Op::cos:
    case Op::tan:
      return a.width() > 8;
    case Op::divide:
      return is_steep_divisor(b);
    case Op::pow:
      if (b.low < 0 && is_steep_divisor(a)) return true;
      if (b.width() == 0 && std::abs(b.low) < 8) return false;
      return is_steep_exponent(times(b, monotonic<Op::log>(size)));
    default:
      return false;
  }
}

bool is_switching(Op op, Interval a, Interval b) {
  switch (op) {
    case Op::abs:
    case Op::sign:
      return a.straddles_zero();
    case Op::floor:
      return std::ceil(a.high) - std::floor(a.low) > 1;
    case Op::min:
    case Op::max:
    case Op::less:
    case Op::less_equal:
      return overlap(a, b);
    default:
      return false;
  }
}

}  // namespace biritz::intervals
