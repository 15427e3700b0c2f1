#include "kernels/cpu/gram.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/gram.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <hwy/highway.h>

#include <algorithm>

#include "kernels/cpu/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace biritz::cpu::HWY_NAMESPACE {

constexpr int kStrip = kPanelPoints<double>;
/// The columns of a block, whose sums fill the registers. They divide a strip.
constexpr int kGramColumns = kLanes<double> >= 4 ? kLanes<double> : kHas32Registers ? 6 : 3;

bool pack_strip(const double* HWY_RESTRICT from, std::ptrdiff_t row_step, std::ptrdiff_t depth_step,
                int rows, int depth, double* HWY_RESTRICT strip) {
  // A cache line at a time from each row.
  constexpr int kRun = 8;
  if (rows < kStrip) std::fill_n(strip, depth * kStrip, 0.0);
  int k = 0;
  for (; row_step == 1 && rows == kStrip && k < depth; ++k) {
    BIRITZ_UNROLL for (int row = 0; row < kStrip; row += kLanes<double>)
        store(load(from + k * depth_step + row), strip + k * kStrip + row);
  }
  for (; depth_step == 1 && k + kRun <= depth; k += kRun) {
    for (int row = 0; row < rows; ++row) {
      hwy::Prefetch(from + row * row_step + std::min(k + 4 * kRun, depth - 1));
      BIRITZ_UNROLL for (int i = 0; i < kRun; ++i) strip[(k + i) * kStrip + row] =
          from[row * row_step + k + i];
    }
  }
  for (; k < depth; ++k) {
    for (int row = 0; row < rows; ++row)
      strip[k * kStrip + row] = from[row * row_step + k * depth_step];
  }
  return std::all_of(strip, strip + std::ptrdiff_t{depth} * kStrip,
                     [](double entry) { return entry == 0; });
}

HWY_NOINLINE void multiply_gram_block(const double* left, const double* right, int depth,
                                      double scale, bool add, double* result,
                                      std::ptrdiff_t stride) {
  Vector<double> sums[kGramColumns][kPanelVectors];
  BIRITZ_UNROLL for (int c = 0; c < kGramColumns; ++c) {
    BIRITZ_UNROLL for (int v = 0; v < kPanelVectors; ++v) {
      hwy::Prefetch(result + c * stride + v * kLanes<double>);
      sums[c][v] = splat(0.0);
    }
  }
  for (int k = 0; k < depth; ++k, left += kStrip, right += kStrip) {
    Vector<double> rows[kPanelVectors];
    BIRITZ_UNROLL for (int v = 0; v < kPanelVectors; ++v) rows[v] = load(left + v * kLanes<double>);
    BIRITZ_UNROLL for (int c = 0; c < kGramColumns; ++c) {
      const Vector<double> factor = splat(right[c]);
      BIRITZ_UNROLL for (int v = 0; v < kPanelVectors; ++v) sums[c][v] =
          hn::MulAdd(factor, rows[v], sums[c][v]);
    }
  }
  BIRITZ_UNROLL for (int c = 0; c < kGramColumns; ++c) {
    BIRITZ_UNROLL for (int v = 0; v < kPanelVectors; ++v) {
      double* const to = result + c * stride + v * kLanes<double>;
      store(hn::MulAdd(splat(scale), sums[c][v], add ? load(to) : splat(0.0)), to);
    }
  }
}

void multiply_gram_tile(const GramTile& tile) {
  const bool is_diagonal = tile.left == tile.right;
  for (int column = 0; column < tile.columns; column += kGramColumns) {
    const int strip_start = column / kStrip * kStrip;
    const double* right = tile.right + std::ptrdiff_t{strip_start} * tile.depth + column % kStrip;
    for (int row = is_diagonal ? strip_start : 0; row < tile.rows; row += kStrip) {
      if (tile.add && (tile.left_is_zero[row / kStrip] | tile.right_is_zero[column / kStrip]) != 0)
        continue;
      const double* left = tile.left + std::ptrdiff_t{row} * tile.depth;
      double* const result = tile.result + row + column * tile.stride;
      const int rows = std::min(kStrip, tile.rows - row);
      const int columns = std::min(kGramColumns, tile.columns - column);
      if (rows == kStrip && columns == kGramColumns && (!is_diagonal || row != strip_start)) {
        multiply_gram_block(left, right, tile.depth, tile.scale, tile.add, result, tile.stride);
        continue;
      }
      double block[kGramColumns * kStrip];
      multiply_gram_block(left, right, tile.depth, tile.scale, false, block, kStrip);
      for (int c = 0; c < columns; ++c) {
        double* const to = result + c * tile.stride;
        for (int r = is_diagonal ? std::max(0, column + c - row) : 0; r < rows; ++r)
          to[r] = block[c * kStrip + r] + (tile.add ? to[r] : 0);
      }
    }
  }
}

GramKernels gram_kernels_of_target() { return {kStrip, pack_strip, multiply_gram_tile}; }

}  // namespace biritz::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace biritz::cpu {

HWY_EXPORT(gram_kernels_of_target);

GramKernels gram_kernels() { return HWY_DYNAMIC_DISPATCH(gram_kernels_of_target)(); }

}  // namespace biritz::cpu
#endif
