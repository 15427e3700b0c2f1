#include "kernels/cpu/plane_sums.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/plane_sums.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>
#include <numbers>

#include "kernels/cpu/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace biritz::cpu::HWY_NAMESPACE {
namespace {

using Reals = Vector<double>;
constexpr int kJetSize = 10;

/// A complex number in each lane.
struct Complexes {
  Reals re;
  Reals im;
};

HWY_INLINE Complexes each(double re, double im = 0) { return {splat(re), splat(im)}; }
HWY_INLINE Complexes conj(Complexes a) { return {a.re, hn::Neg(a.im)}; }
HWY_INLINE Reals norm(Complexes a) { return a.re * a.re + a.im * a.im; }
HWY_INLINE Complexes operator+(Complexes a, Complexes b) { return {a.re + b.re, a.im + b.im}; }
HWY_INLINE Complexes operator-(Complexes a, Complexes b) { return {a.re - b.re, a.im - b.im}; }
HWY_INLINE Complexes operator*(Reals a, Complexes b) { return {a * b.re, a * b.im}; }
HWY_INLINE Complexes operator*(double a, Complexes b) { return splat(a) * b; }
HWY_INLINE Complexes operator*(Complexes a, Complexes b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
/// a·b + c
HWY_INLINE Complexes fused(Complexes a, Complexes b, Complexes c) {
  return {hn::MulAdd(a.re, b.re, hn::NegMulAdd(a.im, b.im, c.re)),
          hn::MulAdd(a.re, b.im, hn::MulAdd(a.im, b.re, c.im))};
}

/// ȳ
HWY_INLINE Complexes mirror_of(Complexes point, const std::array<double, 3>& site) {
  return conj(point - each(site[0], site[1]));
}
/// 1/y
HWY_INLINE Complexes inverse_of(Complexes mirror) { return splat(1.0) / norm(mirror) * mirror; }

/// Of a function f = p(y) + ȳ·q(y): entry n is the n-th derivative in y, times (−1)ⁿ/n!.
struct Slopes {
  Complexes of_f[4];
  Complexes of_q[4];
};

HWY_INLINE void clear(Slopes& slopes) {
  BIRITZ_UNROLL for (int n = 0; n < 4; ++n) slopes.of_f[n] = slopes.of_q[n] = each(0);
}

/// Poles with the first power alone, which need no Horner's rule.
struct SimplePoles {
  const PoleSet& poles;
  const double* coefficients;

  template <int kOrder>
  HWY_INLINE void add(Complexes point, Slopes& sums) const {
    const double* own = coefficients;
    for (const std::array<double, 3>& site : poles.sites) {
      const Complexes mirror = mirror_of(point, site);
      const Complexes inverse = inverse_of(mirror);
      Complexes f = each(own[0], -own[1]);
      if (poles.width > 2) {
        Complexes q = each(own[2], -own[3]);
        f = fused(q, mirror, f);
        BIRITZ_UNROLL for (int n = 0; n < kOrder; ++n) {
          q = q * inverse;
          sums.of_q[n] = sums.of_q[n] + q;
        }
      }
      BIRITZ_UNROLL for (int n = 0; n <= kOrder; ++n) {
        f = f * inverse;
        sums.of_f[n] = sums.of_f[n] + f;
      }
      own += poles.width;
    }
  }
};

struct PowerSeries {
  const PoleSet& poles;
  const double* coefficients;

  /// Of one series, from its own Taylor coefficients in t = radius/y.
  template <int kOrder>
  static HWY_INLINE void to_slopes(Complexes (&sums)[4], Complexes t, Complexes inverse) {
    // Each becomes the sum of the terms, weighted by a binomial coefficient of their power.
    Complexes power = t;
    BIRITZ_UNROLL for (int n = 1; n <= kOrder; ++n, power = power * t) sums[n] = sums[n] * power;
    sums[3] = sums[3] + 2 * sums[2] + sums[1];
    sums[2] = sums[2] + sums[1];
    power = inverse;
    BIRITZ_UNROLL for (int n = 1; n <= kOrder; ++n, power = power * inverse) sums[n] =
        sums[n] * power;
  }

  template <int kOrder>
  static HWY_INLINE void horner_step(Complexes (&sums)[4], Complexes t, Complexes coefficient) {
    BIRITZ_UNROLL for (int n = kOrder; n > 0; --n) sums[n] = fused(sums[n], t, sums[n - 1]);
    sums[0] = fused(sums[0], t, coefficient);
  }

  template <int kOrder>
  HWY_INLINE void add(Complexes point, Slopes& sums) const {
    const double* own = coefficients;
    for (const std::array<double, 3>& site : poles.sites) {
      const Complexes mirror = mirror_of(point, site);
      const Complexes inverse = inverse_of(mirror);
      const Complexes t = poles.radius * inverse;
      Slopes series;
      clear(series);
      auto& [p, q] = series;
      for (int i = (poles.powers - 1) * poles.width; i >= 0; i -= poles.width) {
        horner_step<kOrder>(p, t, each(own[i], -own[i + 1]));
        if (poles.width > 2) horner_step<kOrder>(q, t, each(own[i + 2], -own[i + 3]));
      }
      horner_step<kOrder>(p, t, each(0));
      horner_step<kOrder>(q, t, each(0));
      to_slopes<kOrder>(p, t, inverse);
      to_slopes<kOrder>(q, t, inverse);
      BIRITZ_UNROLL for (int n = 0; n <= kOrder; ++n) {
        sums.of_f[n] = sums.of_f[n] + fused(mirror, q[n], p[n]);
        sums.of_q[n] = sums.of_q[n] + q[n];
      }
      own += poles.powers * poles.width;
    }
  }
};

/// Each site gives u = g·log|y|² − 2b|y|² − Re(cy), where g = a + b|y|² + Re(cy). The slopes are
/// those of some f whose real part has the jet of u.
struct Logarithms {
  std::span<const std::array<double, 3>> sites;
  int width;
  const double* coefficients;

  template <int kOrder>
  HWY_INLINE void add(Complexes point, Slopes& sums) const {
    constexpr double kFactor = std::numbers::inv_pi / 16;
    const double* own = coefficients;
    for (const std::array<double, 3>& site : sites) {
      const Reals b = splat(width > 1 ? kFactor * own[1] : 0);
      const Complexes c = width > 2 ? each(kFactor * own[2], kFactor * own[3]) : each(0);
      Complexes mirror = mirror_of(point, site);
      // At the site itself the bounded derivatives take their limits, and the others stay finite.
      mirror.re = hn::IfThenElse(norm(mirror) < splat(1e-60), splat(1e-30), mirror.re);
      const Reals logarithm = hn::Log(Tag<double>(), norm(mirror));
      const Reals linear = (c * conj(mirror)).re;
      const Reals g = splat(4 * kFactor * own[0]) + b * norm(mirror) + linear;
      own += width;
      sums.of_f[0].re += g * logarithm - (b + b) * norm(mirror) - linear;
      if constexpr (kOrder > 0) {
        const Complexes w = inverse_of(mirror);
        const Complexes square = w * w;
        const Complexes slope = b * mirror + 0.5 * c;  // Of g.
        sums.of_f[1] = sums.of_f[1] - 2 * (logarithm * slope + g * w - b * mirror - slope);
        sums.of_f[2] = sums.of_f[2] + 2 * (slope * w) - g * square;
        sums.of_q[1].re -= b * (logarithm - splat(2.0)) + splat(2.0) * (conj(slope) * w).re;
        sums.of_f[3] = sums.of_f[3] + (slope - 2.0 / 3 * (g * w)) * square;
        sums.of_q[2] = sums.of_q[2] + (b + b) * w - conj(slope) * square;
      }
    }
  }
};

template <int kOrder, class Sum>
void add_to_order(const Sum& sum, const JetTargets& targets) {
  constexpr std::size_t kCount = kLanes<double>;
  constexpr int kEntries = (kOrder + 1) * (kOrder + 2) / 2;
  const std::size_t count = targets.points.size();
  for (std::size_t first = 0; first < count; first += kCount) {
    double lanes[kJetSize][kCount];
    // A short last batch repeats its last point.
    for (std::size_t i = 0; i < kCount; ++i) {
      for (const int axis : {0, 1})
        lanes[axis][i] = targets.points[std::min(first + i, count - 1)][axis];
    }
    Slopes slopes;
    clear(slopes);
    sum.template add<kOrder>({load(lanes[0]), load(lanes[1])}, slopes);
    const auto& [f, q] = slopes;
    const Reals jet[kJetSize] = {f[0].re,
                                 q[0].re - f[1].re,
                                 q[0].im + f[1].im,
                                 splat(2.0) * (f[2].re - q[1].re),
                                 splat(-2.0) * f[2].im,
                                 splat(-2.0) * (f[2].re + q[1].re),
                                 splat(6.0) * (q[2].re - f[3].re),
                                 splat(6.0) * f[3].im - splat(2.0) * q[2].im,
                                 splat(6.0) * f[3].re + splat(2.0) * q[2].re,
                                 splat(-6.0) * (q[2].im + f[3].im)};
    for (int entry = 0; entry < kEntries; ++entry) store(jet[entry], lanes[entry]);
    for (std::size_t i = 0; i < std::min(kCount, count - first); ++i) {
      for (int entry = 0; entry < kEntries; ++entry)
        targets.jets[(first + i) * kJetSize + entry] += lanes[entry][i];
    }
  }
}

template <class Sum>
void add_sum(const Sum& sum, const JetTargets& targets) {
  constexpr std::array kByOrder{add_to_order<0, Sum>, add_to_order<1, Sum>, add_to_order<2, Sum>,
                                add_to_order<3, Sum>};
  kByOrder.at(targets.order)(sum, targets);
}

/// The operators from `row` on, as weights of the slopes.
HWY_INLINE Slopes weights_of_slopes(const OperatorTable& operators, int row) {
  Reals w[kJetSize];
  for (int i = 0; i < kJetSize; ++i)
    w[i] = load(operators.columns + (2 + i) * operators.rows + row);
  const Reals three = splat(3.0);
  return {{{w[0], splat(0.0)},
           -1 * Complexes{w[1], w[2]},
           2 * Complexes{w[3] - w[5], w[4]},
           -6 * Complexes{w[6] - w[8], w[7] - w[9]}},
          {conj({w[1], w[2]}), -2 * Complexes{w[3] + w[5], splat(0.0)},
           2 * Complexes{three * w[6] + w[8], w[7] + three * w[9]}, each(0)}};
}

}  // namespace

void add_poles_of_target(const PoleSet& poles, const double* coefficients,
                         const JetTargets& targets) {
  if (poles.powers == 1 && poles.radius == 1) {
    add_sum(SimplePoles{poles, coefficients}, targets);
  } else {
    add_sum(PowerSeries{poles, coefficients}, targets);
  }
}

void add_logarithms_of_target(std::span<const std::array<double, 3>> sites, int width,
                              const double* coefficients, const JetTargets& targets) {
  add_sum(Logarithms{sites, width, coefficients}, targets);
}

void apply_to_poles_of_target(const OperatorTable& operators, const PoleSet& poles,
                              double* columns) {
  const std::ptrdiff_t rows = operators.rows;
  for (int row = 0; row < rows; row += kLanes<double>) {
    const Complexes point{load(operators.columns + row), load(operators.columns + rows + row)};
    const auto [on_f, on_q] = weights_of_slopes(operators, row);
    double* to = columns + row;
    for (const std::array<double, 3>& site : poles.sites) {
      const Complexes mirror = mirror_of(point, site);
      const Complexes inverse = inverse_of(mirror);
      const Complexes t = poles.radius * inverse;
      Complexes term = t;
      for (int n = 1; n <= poles.powers; ++n, term = term * t, to += poles.width * rows) {
        // Each slope of y⁻ⁿ is the one before it, times this.
        const Complexes steps[] = {n * inverse, 0.5 * (n + 1) * inverse,
                                   1.0 / 3 * (n + 2) * inverse};
        const Complexes plain =
            term *
            fused(fused(fused(on_f[3], steps[2], on_f[2]), steps[1], on_f[1]), steps[0], on_f[0]);
        store(plain.re, to);
        store(plain.im, to + rows);
        if (poles.width == 2) continue;
        const Complexes mixed = fused(
            mirror, plain, term * fused(fused(on_q[2], steps[1], on_q[1]), steps[0], on_q[0]));
        store(mixed.re, to + 2 * rows);
        store(mixed.im, to + 3 * rows);
      }
    }
  }
}

}  // namespace biritz::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace biritz::cpu {

HWY_EXPORT(add_poles_of_target);
HWY_EXPORT(add_logarithms_of_target);
HWY_EXPORT(apply_to_poles_of_target);

void add_poles(const PoleSet& poles, const double* coefficients, const JetTargets& targets) {
  HWY_DYNAMIC_DISPATCH(add_poles_of_target)(poles, coefficients, targets);
}

void add_logarithms(std::span<const std::array<double, 3>> sites, int width,
                    const double* coefficients, const JetTargets& targets) {
  HWY_DYNAMIC_DISPATCH(add_logarithms_of_target)(sites, width, coefficients, targets);
}

void apply_to_poles(const OperatorTable& operators, const PoleSet& poles, double* columns) {
  HWY_DYNAMIC_DISPATCH(apply_to_poles_of_target)(operators, poles, columns);
}

}  // namespace biritz::cpu
#endif
