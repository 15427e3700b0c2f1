#include "kernels/cpu/householder.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/householder.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <hwy/highway.h>

#include <cmath>

#include "kernels/cpu/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace biritz::cpu::HWY_NAMESPACE {

/// A panel is the columns of one vector. Their reflections together are I − V·T·Vᵀ, where V is the
/// identity above the panel's vectors, and the factor T is an upper triangle.
constexpr int kPanel = kLanes<double>;
constexpr int kWidth = kPanelPoints<double>;
constexpr int kRowStep = HouseholderKernels::kRowStep;

/// Applies a panel's reflections to `kVectors` others.
template <int kVectors>
HWY_NOINLINE void reflect_panels(int rows, const double* vectors, const double* factor,
                                 double* above, double* tile) {
  Vector<double> sums[kPanel][kVectors];
  BIRITZ_UNROLL for (int r = 0; r < kPanel; ++r) {
    BIRITZ_UNROLL for (int v = 0; v < kVectors; ++v) {
      hwy::Prefetch(above + r * kWidth + v * kPanel);
      sums[r][v] = splat(0.0);
    }
  }
  for (int i = 0; i < rows * kWidth; i += kWidth) {
    Vector<double> row[kVectors];
    BIRITZ_UNROLL for (int v = 0; v < kVectors; ++v) row[v] = load(tile + i + v * kPanel);
    BIRITZ_UNROLL for (int r = 0; r < kPanel; ++r) {
      const Vector<double> weight = splat(vectors[i + r]);
      BIRITZ_UNROLL for (int v = 0; v < kVectors; ++v) sums[r][v] =
          hn::MulAdd(weight, row[v], sums[r][v]);
    }
  }
  BIRITZ_UNROLL for (int v = 0; v < kVectors; ++v) {
    double* const top = above + v * kPanel;
    BIRITZ_UNROLL for (int r = 0; r < kPanel; ++r) sums[r][v] += load(top + r * kWidth);
    BIRITZ_UNROLL for (int r = kPanel - 1; r >= 0; --r) {
      sums[r][v] *= splat(factor[r * kPanel + r]);
      BIRITZ_UNROLL for (int s = 0; s < r; ++s) sums[r][v] =
          hn::MulAdd(splat(factor[s * kPanel + r]), sums[s][v], sums[r][v]);
      store(load(top + r * kWidth) - sums[r][v], top + r * kWidth);
    }
  }
  for (int i = 0; i < rows * kWidth; i += kWidth) {
    Vector<double> row[kVectors];
    BIRITZ_UNROLL for (int v = 0; v < kVectors; ++v) row[v] = load(tile + i + v * kPanel);
    BIRITZ_UNROLL for (int r = 0; r < kPanel; ++r) {
      const Vector<double> weight = splat(vectors[i + r]);
      BIRITZ_UNROLL for (int v = 0; v < kVectors; ++v) row[v] =
          hn::NegMulAdd(weight, sums[r][v], row[v]);
    }
    BIRITZ_UNROLL for (int v = 0; v < kVectors; ++v) store(row[v], tile + i + v * kPanel);
  }
}

/// The products of one of a panel's columns with each of them.
HWY_INLINE Vector<double> column_products(int rows, const double* panel, int column) {
  Vector<double> sums[kRowStep];
  BIRITZ_UNROLL for (Vector<double>& sum : sums) sum = splat(0.0);
  for (int i = 0; i < rows; i += kRowStep) {
    BIRITZ_UNROLL for (int j = 0; j < kRowStep; ++j) {
      const double* const row = panel + (i + j) * kWidth;
      sums[j] = hn::MulAdd(splat(row[column]), load(row), sums[j]);
    }
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void eliminate_panel(int rows, double* diagonal, double* panel, double* factor) {
  const Vector<double> lanes = hn::Iota(Tag<double>(), 0);
  for (int k = 0; k < kPanel; ++k) {
    double products[kPanel];
    store(column_products(rows, panel, k), products);
    double* const top = diagonal + k * kWidth;
    const double pivot = -std::copysign(std::sqrt(top[k] * top[k] + products[k]), top[k]);
    const double tau = (pivot - top[k]) / pivot;
    const double scale = 1 / (top[k] - pivot);
    factor[k * kPanel + k] = tau;
    for (int r = 0; r < k; ++r) {
      double sum = 0;
      for (int s = r; s < k; ++s) sum += factor[r * kPanel + s] * products[s];
      factor[r * kPanel + k] = -tau * scale * sum;
    }
    const auto is_own = lanes == splat<double>(k);
    const Vector<double> change = hn::IfThenElseZero(
        lanes > splat<double>(k), splat(tau) * hn::MulAdd(splat(scale), load(products), load(top)));
    store(hn::IfThenElse(is_own, splat(pivot), load(top) - change), top);
    // The column itself turns into its reflection's vector.
    const Vector<double> weights = splat(scale) * hn::IfThenElse(is_own, splat(-1.0), change);
    for (int i = 0; i < rows * kWidth; i += kWidth) {
      const Vector<double> kept = hn::IfThenZeroElse(is_own, load(panel + i));
      store(hn::NegMulAdd(splat(panel[i + k]), weights, kept), panel + i);
    }
  }
}

template <int kIndex = 0>
void eliminate_tile(int rows, double* diagonal, double* tile, double* factors) {
  eliminate_panel(rows, diagonal, tile, factors);
  if constexpr (kIndex + 1 < kPanelVectors) {
    reflect_panels<kPanelVectors - kIndex - 1>(rows, tile, factors, diagonal + kPanel,
                                               tile + kPanel);
    eliminate_tile<kIndex + 1>(rows, diagonal + kPanel * (kWidth + 1), tile + kPanel,
                               factors + kPanel * kPanel);
  }
}

void reflect_tile(int rows, const double* vectors, const double* factors, double* above,
                  double* tile) {
  for (int first = 0; first < kWidth; first += kPanel) {
    reflect_panels<kPanelVectors>(rows, vectors + first, factors + first * kPanel,
                                  above + first * kWidth, tile);
  }
}

HouseholderKernels householder_kernels_of_target() {
  return {kWidth, kWidth * kPanel, eliminate_tile<>, reflect_tile};
}

}  // namespace biritz::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace biritz::cpu {

HWY_EXPORT(householder_kernels_of_target);

HouseholderKernels householder_kernels() {
  return HWY_DYNAMIC_DISPATCH(householder_kernels_of_target)();
}

}  // namespace biritz::cpu
#endif
