// The two matrix products: weights times a panel, and the weight gradient.
#if defined(BIRITZ_CPU_PRODUCTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BIRITZ_CPU_PRODUCTS_INL_H
#undef BIRITZ_CPU_PRODUCTS_INL_H
#else
#define BIRITZ_CPU_PRODUCTS_INL_H
#endif

#include <hwy/cache_control.h>

#include <algorithm>
#include <cstddef>

#include "kernels/cpu/primitives.h"
#include "kernels/cpu/vector-inl.h"

// Accumulators stay in registers only if the loops over them are unrolled in full.
#define BIRITZ_UNROLL _Pragma("GCC unroll 8")

HWY_BEFORE_NAMESPACE();
namespace biritz::cpu::HWY_NAMESPACE {

constexpr bool kHas32Registers = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON;
constexpr int kBlockRows = kHas32Registers ? 8 : 4;
constexpr int kOuterRows = kHas32Registers ? 6 : 3;
constexpr int kOuterColumns = 4;
/// The part of the L1 cache given to the operand that a product reuses.
constexpr int kResidentBytes = 20 * 1024;

/// The first `kRows` rows of one packed block, or fewer if `rows` says so.
template <int kRows, class T>
HWY_INLINE void multiply_block(int rows, const T* block, int depth, const T* input, const T* addend,
                               T* output) {
  if constexpr (kRows > 1) {
    if (rows < kRows) return multiply_block<kRows - 1>(rows, block, depth, input, addend, output);
  }
  Vector<T> sums[kRows][kPanelVectors];
  BIRITZ_UNROLL for (int r = 0; r < kRows; ++r) {
    BIRITZ_UNROLL for (int v = 0; v < kPanelVectors; ++v) {
      sums[r][v] = addend ? load(addend + r * kPanelPoints<T> + v * kLanes<T>) : splat(T{0});
    }
  }
  for (int k = 0; k < depth; ++k, block += kBlockRows, input += kPanelPoints<T>) {
    Vector<T> points[kPanelVectors];
    BIRITZ_UNROLL for (int v = 0; v < kPanelVectors; ++v) points[v] = load(input + v * kLanes<T>);
    BIRITZ_UNROLL for (int r = 0; r < kRows; ++r) {
      const Vector<T> weight = splat(block[r]);
      BIRITZ_UNROLL for (int v = 0; v < kPanelVectors; ++v) {
        sums[r][v] = hn::MulAdd(weight, points[v], sums[r][v]);
      }
    }
  }
  BIRITZ_UNROLL for (int r = 0; r < kRows; ++r) {
    BIRITZ_UNROLL for (int v = 0; v < kPanelVectors; ++v) {
      store(sums[r][v], output + r * kPanelPoints<T> + v * kLanes<T>);
    }
  }
}

/// The size of the nearly equal parts, none over `limit`, that `total` splits into.
HWY_INLINE int even_part(int total, int limit) {
  if (total <= limit) return total;
  const int parts = (total + limit - 1) / limit;
  return (total + parts - 1) / parts;
}

template <class T>
void multiply(PackedMatrix<T> matrix, ColumnRange columns, const T* input, const T* addend,
              T* output) {
  const int slice = even_part(columns.count, kResidentBytes / (kPanelPoints<T> * sizeof(T)));
  for (int done = 0; done < columns.count; done += slice) {
    const int depth = std::min(slice, columns.count - done);
    const T* block = matrix.data + std::ptrdiff_t{columns.first + done} * kBlockRows;
    for (int row = 0; row < matrix.rows; row += kBlockRows) {
      const std::ptrdiff_t offset = std::ptrdiff_t{row} * kPanelPoints<T>;
      multiply_block<kBlockRows>(matrix.rows - row, block + std::ptrdiff_t{row} * matrix.depth,
                                 depth, input + std::ptrdiff_t{done} * kPanelPoints<T>,
                                 addend ? addend + offset : nullptr, output + offset);
    }
    addend = output;
  }
}

#if HWY_TARGET != HWY_SCALAR
/// The sum of a vector's 128-bit blocks.
template <class D>
HWY_INLINE auto sum_of_blocks(hn::Vec<D> value) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return value;
  } else {
    const hn::Half<D> half;
    return sum_of_blocks<hn::Half<D>>(hn::LowerHalf(half, value) + hn::UpperHalf(half, value));
  }
}

/// Transposes while it sums, which takes far fewer shuffles than four separate sums.
HWY_INLINE void add_lane_sums(const Vector<float> (&sums)[4], float* to) {
  const Tag<float> tag;
  const Tag<double> pairs;
  const auto front = hn::BitCast(pairs, hn::InterleaveLower(tag, sums[0], sums[1]) +
                                            hn::InterleaveUpper(tag, sums[0], sums[1]));
  const auto back = hn::BitCast(pairs, hn::InterleaveLower(tag, sums[2], sums[3]) +
                                           hn::InterleaveUpper(tag, sums[2], sums[3]));
  const auto blocks = hn::BitCast(tag, hn::InterleaveLower(pairs, front, back)) +
                      hn::BitCast(tag, hn::InterleaveUpper(pairs, front, back));
  const hn::FixedTag<float, 4> four;
  hn::StoreU(hn::LoadU(four, to) + sum_of_blocks<Tag<float>>(blocks), four, to);
}
#endif

template <class T, int kCount>
HWY_INLINE void add_lane_sums(const Vector<T> (&sums)[kCount], T* to) {
  BIRITZ_UNROLL for (int i = 0; i < kCount; ++i) {
    to[i] += hn::GetLane(hn::SumOfLanes(Tag<T>(), sums[i]));
  }
}

/// kRows × kColumns dot products over the points of `count` panels.
template <int kRows, int kColumns, class T>
HWY_INLINE void add_outer_block(Panels<T> left, Panels<T> right, int count, T* matrix,
                                std::ptrdiff_t row_length) {
  Vector<T> sums[kRows][kColumns];
  BIRITZ_UNROLL for (int r = 0; r < kRows; ++r) {
    // A wide matrix's rows lie too far apart for the hardware to see this access coming.
    hwy::Prefetch(matrix + r * row_length);
    BIRITZ_UNROLL for (int c = 0; c < kColumns; ++c) sums[r][c] = splat(T{0});
  }
  for (int panel = 0; panel < count; ++panel) {
    BIRITZ_UNROLL for (int v = 0; v < kPanelVectors; ++v) {
      Vector<T> lefts[kRows];
      BIRITZ_UNROLL for (int r = 0; r < kRows; ++r) {
        lefts[r] = load(left[panel] + r * kPanelPoints<T> + v * kLanes<T>);
      }
      BIRITZ_UNROLL for (int c = 0; c < kColumns; ++c) {
        const Vector<T> factor = load(right[panel] + c * kPanelPoints<T> + v * kLanes<T>);
        BIRITZ_UNROLL for (int r = 0; r < kRows; ++r) {
          sums[r][c] = hn::MulAdd(lefts[r], factor, sums[r][c]);
        }
      }
    }
  }
  BIRITZ_UNROLL for (int r = 0; r < kRows; ++r) add_lane_sums(sums[r], matrix + r * row_length);
}

template <class T>
HWY_INLINE Panels<T> from_row(Panels<T> panels, std::ptrdiff_t row) {
  return {panels.data + row * kPanelPoints<T>, panels.stride};
}

/// `kRows` rows of the matrix, or fewer if `rows` says so.
template <int kRows, class T>
HWY_INLINE void add_outer_rows(int rows, Panels<T> left, Panels<T> right, int columns, int count,
                               T* matrix, std::ptrdiff_t row_length) {
  if constexpr (kRows > 1) {
    if (rows < kRows) {
      return add_outer_rows<kRows - 1>(rows, left, right, columns, count, matrix, row_length);
    }
  }
  int c = 0;
  for (; c + kOuterColumns <= columns; c += kOuterColumns) {
    add_outer_block<kRows, kOuterColumns>(left, from_row(right, c), count, matrix + c, row_length);
  }
  for (; c < columns; ++c) {
    add_outer_block<kRows, 1>(left, from_row(right, c), count, matrix + c, row_length);
  }
}

template <class T>
void add_outer(Panels<T> left, int left_rows, Panels<T> right, int right_rows, int count,
               T* matrix) {
  constexpr int kBlockBytes = kOuterColumns * kPanelPoints<T> * sizeof(T);
  // Deep enough to pay for the sums over lanes, yet with room in L1 for several blocks.
  const int slice = even_part(count, 12);
  const int strip = std::max(2, kResidentBytes / (slice * kBlockBytes)) * kOuterColumns;
  for (int panel = 0; panel < count; panel += slice) {
    for (int column = 0; column < right_rows; column += strip) {
      for (int row = 0; row < left_rows; row += kOuterRows) {
        add_outer_rows<kOuterRows>(
            left_rows - row, from_row(left.from(panel), row), from_row(right.from(panel), column),
            std::min(strip, right_rows - column), std::min(slice, count - panel),
            matrix + std::ptrdiff_t{row} * right_rows + column, right_rows);
      }
    }
  }
}

/// `kColumns` neighbouring entries of one row of the matrix.
template <int kColumns, class T>
HWY_INLINE void add_entries_by_point(Panels<T> left, Panels<T> right, int count, T* entries) {
  constexpr int kVectors = kColumns * kPanelVectors;
  Vector<T> sums[kVectors];
  BIRITZ_UNROLL for (int v = 0; v < kVectors; ++v) sums[v] = load(entries + v * kLanes<T>);
  for (int panel = 0; panel < count; ++panel) {
    BIRITZ_UNROLL for (int v = 0; v < kVectors; ++v) {
      sums[v] = hn::MulAdd(load(left[panel] + v % kPanelVectors * kLanes<T>),
                           load(right[panel] + v * kLanes<T>), sums[v]);
    }
  }
  BIRITZ_UNROLL for (int v = 0; v < kVectors; ++v) store(sums[v], entries + v * kLanes<T>);
}

template <class T>
void add_outer_by_point(Panels<T> left, int left_rows, Panels<T> right, int right_rows, int count,
                        T* matrix) {
  for (int row = 0; row < left_rows; ++row, matrix += right_rows * kPanelPoints<T>) {
    int c = 0;
    for (; c + 2 <= right_rows; c += 2) {
      add_entries_by_point<2>(from_row(left, row), from_row(right, c), count,
                              matrix + c * kPanelPoints<T>);
    }
    if (c < right_rows) {
      add_entries_by_point<1>(from_row(left, row), from_row(right, c), count,
                              matrix + c * kPanelPoints<T>);
    }
  }
}

}  // namespace biritz::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
