#include "kernels/cpu/row_operations.h"

#include <array>

#include "kernels/math/sobol.h"
#include "kernels/op_table.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/row_operations.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace biritz::cpu::HWY_NAMESPACE {

/// The compiler vectorises a row's loop unless it calls the C library. For the commonest of those
/// calls, Highway has a function that is good to 3 units in the last place within some range.
template <Op op>
constexpr bool kHighwayHas = op == Op::sin || op == Op::cos || op == Op::exp;

/// Returns how many points it has done: it stops at the first vector that is out of range.
template <Op op>
int apply_with_highway(const double* a, double* result, int count) {
  const Tag<double> tag;
  constexpr double kRange = op == Op::exp ? 700 : 39000;
  int i = 0;
  for (; i + kLanes<double> <= count; i += kLanes<double>) {
    const Vector<double> x = load(a + i);
    if (!hn::AllTrue(tag, hn::Abs(x) < splat(kRange))) break;
    if constexpr (op == Op::sin) store(hn::Sin(tag, x), result + i);
    if constexpr (op == Op::cos) store(hn::Cos(tag, x), result + i);
    if constexpr (op == Op::exp) store(hn::Exp(tag, x), result + i);
  }
  return i;
}

template <Op op>
void apply_to_row(const double* a, const double* b, const double* c, double* HWY_RESTRICT result,
                  int count) {
  int i = 0;
  if constexpr (kHighwayHas<op>) i = apply_with_highway<op>(a, result, count);
  for (; i < count; ++i) {
    result[i] = apply<op>(a[i], operand_count(op) > 1 ? b[i] : 0, operand_count(op) > 2 ? c[i] : 0);
  }
}

struct RowOperationOf {
  template <class OpTag>
  RowOperation operator()(OpTag /*tag*/) const {
    return apply_to_row<OpTag::value>;
  }
};

RowOperation row_operation_of_target(Op op) { return for_arithmetic_op(op, RowOperationOf()); }

HWY_INLINE void store_uniforms(PhiloxBlock bits, double* column, std::ptrdiff_t stride) {
  for (int word = 0; word < 4; ++word) column[word * stride] = to_uniform(bits.word[word]);
}

/// Sobol's bits are linear in those of the point's index. So neighbours share all the work but the
/// part of their last byte, which a table holds.
void draw_even_uniforms(Draw draw, const unsigned* points, const unsigned* attempts, int count,
                        double* HWY_RESTRICT rows, std::ptrdiff_t stride) {
  constexpr unsigned kRun = 256;
  static const auto kWithinRun = [] {
    std::array<PhiloxBlock, kRun> table{};
    for (unsigned point = 0; point < kRun; ++point) table[point] = sobol(point);
    return table;
  }();
  unsigned run = ~0U;
  PhiloxBlock first_of_run{};
  for (int i = 0; i < count; ++i) {
    if (attempts[i] != 0) {
      store_uniforms(point_bits(draw, points[i], attempts[i], 0), rows + i, stride);
      continue;
    }
    if (points[i] / kRun != run) {
      run = points[i] / kRun;
      first_of_run = point_bits(draw, run * kRun, 0, 0);
    }
    PhiloxBlock bits = kWithinRun[points[i] % kRun];
    for (int word = 0; word < 4; ++word) bits.word[word] ^= first_of_run.word[word];
    store_uniforms(bits, rows + i, stride);
  }
}

void draw_uniforms_of_target(Draw draw, const unsigned* points, const unsigned* attempts, int count,
                             unsigned group, double* HWY_RESTRICT rows, std::ptrdiff_t stride) {
  if ((draw.series & kEvenSpread) != 0 && group == 0) {
    draw_even_uniforms(draw, points, attempts, count, rows, stride);
    return;
  }
  // The rows do not overlap, which the compiler must be told before it vectorises.
#pragma GCC ivdep
  for (int i = 0; i < count; ++i) {
    store_uniforms(random_bits(draw, points[i], attempts[i], group), rows + i, stride);
  }
}

}  // namespace biritz::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace biritz::cpu {

HWY_EXPORT(row_operation_of_target);
HWY_EXPORT(draw_uniforms_of_target);

RowOperation row_operation(Op op) { return HWY_DYNAMIC_DISPATCH(row_operation_of_target)(op); }

void draw_uniforms(Draw draw, const unsigned* points, const unsigned* attempts, int count,
                   unsigned group, double* rows, std::ptrdiff_t stride) {
  HWY_DYNAMIC_DISPATCH(draw_uniforms_of_target)(draw, points, attempts, count, group, rows, stride);
}

}  // namespace biritz::cpu
#endif
