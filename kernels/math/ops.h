#pragma once

#include "kernels/math/portable.h"

namespace biritz {

/// The operations of expressions and of the pointwise programs compiled from them. They are ordered
/// by operand count, which `operand_count` relies on.
enum class Op : unsigned char {
  constant,
  input,    ///< A coordinate in an expression; a row of the input table in a program.
  uniform,  ///< One of the point's random numbers.
  step,     ///< The index of the training step.
  column,   ///< An entry of a `Table`, in the point's own row.
  entry,    ///< One that is the same for all points.
  network,  ///< A network's value or derivative. Expressions only.
  symbol,   ///< An unknown function or its derivative. Expressions only.

  stop_gradient,  ///< Expressions only.
  lookup,
  search,
  negate,
  abs,
  sign,
  floor,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  erf,

  add,
  subtract,
  multiply,
  divide,
  pow,
  atan2,
  min,
  max,
  less,
  less_equal,
  equal,

  select,
};

BIRITZ_INLINE constexpr int operand_count(Op op) {
  if (op < Op::stop_gradient) return 0;
  if (op < Op::add) return 1;
  return op < Op::select ? 2 : 3;
}

/// Whether `apply` defines the operation: its result depends on its operands alone.
BIRITZ_INLINE constexpr bool is_arithmetic(Op op) { return op >= Op::negate; }

/// CUDA would fuse a plain product into the sum that follows, and the CPU does not. Then 0.7² − x²
/// is negative at x = 0.7 on the GPU alone, and its root is a NaN.
template <class T>
BIRITZ_INLINE T rounded_product(T a, T b) {
#ifdef __CUDA_ARCH__
  return sizeof(T) == sizeof(float) ? T(__fmul_rn(a, b)) : T(__dmul_rn(a, b));
#else
  return a * b;
#endif
}

template <Op op, class T>
BIRITZ_INLINE T apply(T a, T b = T(0), T c = T(0)) {
  static_assert(is_arithmetic(op));
  if constexpr (op == Op::negate) return -a;
  if constexpr (op == Op::abs) return ::fabs(a);
  if constexpr (op == Op::sign) return T(a > T(0)) - T(a < T(0));
  if constexpr (op == Op::floor) return ::floor(a);
  if constexpr (op == Op::sqrt) return ::sqrt(a);
  if constexpr (op == Op::exp) return ::exp(a);
  if constexpr (op == Op::log) return ::log(a);
  if constexpr (op == Op::sin) return ::sin(a);
  if constexpr (op == Op::cos) return ::cos(a);
  if constexpr (op == Op::tan) return ::tan(a);
  if constexpr (op == Op::asin) return ::asin(a);
  if constexpr (op == Op::acos) return ::acos(a);
  if constexpr (op == Op::atan) return ::atan(a);
  if constexpr (op == Op::sinh) return ::sinh(a);
  if constexpr (op == Op::cosh) return ::cosh(a);
  if constexpr (op == Op::tanh) return ::tanh(a);
  if constexpr (op == Op::erf) return ::erf(a);
  if constexpr (op == Op::add) return a + b;
  if constexpr (op == Op::subtract) return a - b;
  if constexpr (op == Op::multiply) return rounded_product(a, b);
  if constexpr (op == Op::divide) return a / b;
  if constexpr (op == Op::pow) return ::pow(a, b);
  if constexpr (op == Op::atan2) return ::atan2(a, b);
  // Unlike fmin and fmax, these pass a NaN on, so that bad data cannot hide behind them.
  if constexpr (op == Op::min) return (a < b || a != a) ? a : b;
  if constexpr (op == Op::max) return (a > b || a != a) ? a : b;
  if constexpr (op == Op::less) return a < b ? T(1) : T(0);
  if constexpr (op == Op::less_equal) return a <= b ? T(1) : T(0);
  if constexpr (op == Op::equal) return a == b ? T(1) : T(0);
  if constexpr (op == Op::select) return a != T(0) ? b : c;
}

/// table[floor(position)], with the position held inside the table.
BIRITZ_INLINE double table_lookup(const double* table, int size, double position) {
  if (position >= size) return table[size - 1];
  return table[position > 0 ? static_cast<int>(position) : 0];
}

/// The index of the first entry of an ascending table that exceeds `key`, or else of the last one.
BIRITZ_INLINE double table_search(const double* table, int size, double key) {
  int first = 0;
  for (int length = size; length > 1;) {
    const int half = length / 2;
    first += table[first + half - 1] <= key ? half : 0;
    length -= half;
  }
  return first;
}

}  // namespace biritz
