// The vector type, and the transcendental functions of the activations.
#if defined(BIRITZ_CPU_VECTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BIRITZ_CPU_VECTOR_INL_H
#undef BIRITZ_CPU_VECTOR_INL_H
#else
#define BIRITZ_CPU_VECTOR_INL_H
#endif

#include <hwy/highway.h>

#include <limits>
#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace biritz::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vector = hn::Vec<Tag<T>>;

template <class T>
constexpr int kLanes = static_cast<int>(hn::MaxLanes(Tag<T>()));
/// With four rows of accumulators, three vectors fill the 16 registers of AVX2.
constexpr int kPanelVectors = 3;
template <class T>
constexpr int kPanelPoints = kPanelVectors * kLanes<T>;

template <class T>
HWY_INLINE Vector<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

template <class T>
HWY_INLINE Vector<T> load(const T* from) {
  return hn::LoadU(Tag<T>(), from);
}

template <class T>
HWY_INLINE void store(Vector<T> value, T* to) {
  hn::StoreU(value, Tag<T>(), to);
}

/// c₀ + c₁x + c₂x² + …
template <class V, class T, class... Rest>
HWY_INLINE V polynomial(V x, T constant, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat(constant);
  } else {
    return hn::MulAdd(polynomial(x, rest...), x, splat(constant));
  }
}

/// Adding this rounds a number to an integer, which then sits in the low bits of the sum.
template <class T>
constexpr T kRounder = T{1.5} / std::numeric_limits<T>::epsilon();

template <int kBits, class V>
HWY_INLINE V shift_bits_left(V value) {
  const hn::RebindToUnsigned<hn::DFromV<V>> bits;
  return hn::BitCast(hn::DFromV<V>(), hn::ShiftLeft<kBits>(hn::BitCast(bits, value)));
}

// These take far fewer operations than Highway's general functions. The absolute error is about
// 2e-7 in fp32, from short minimax polynomials, and 5e-16 in fp64.

/// tanh z = m / (m + 2), where m = e²ᶻ − 1 = 2ⁿ(2ʳ − 1) + (2ⁿ − 1) stays accurate near 0.
HWY_INLINE Vector<float> vector_tanh(Vector<float> z) {
  constexpr float kSaturated = 10;
  constexpr float kExponentBias = 127;
  // z comes second, which on x86 lets a NaN through.
  const auto exponent = hn::Min(splat(kSaturated), hn::Max(splat(-kSaturated), z)) *
                        splat(2 * std::numbers::log2e_v<float>);
  const auto rounded = exponent + splat(kRounder<float> + kExponentBias);
  const auto r = exponent - (rounded - splat(kRounder<float> + kExponentBias));
  const auto two_to_n = shift_bits_left<23>(rounded);
  const auto series = polynomial(r, 0.693147188F, 0.240226498F, 0.0555035743F, 0.00961823749F,
                                 0.00133907355F, 0.000154035126F);
  const auto m = hn::MulAdd(two_to_n * r, series, two_to_n - splat(1.0F));
  return m / (m + splat(2.0F));
}

/// With z = n·ln 2 / 2 + r, the addition theorem joins (2ⁿ − 1) / (2ⁿ + 1) and a Padé approximant
/// of tanh r, so that one division serves both.
HWY_INLINE Vector<double> vector_tanh(Vector<double> z) {
  constexpr double kSaturated = 20;
  constexpr double kBiasedRounder = kRounder<double> + 1023;
  constexpr double kStepHigh = 0x1.62e42ff0p-2;
  constexpr double kStepLow = -2.1004575363405423e-11;
  z = hn::Min(splat(kSaturated), hn::Max(splat(-kSaturated), z));
  const auto rounded = hn::MulAdd(z, splat(2 * std::numbers::log2e), splat(kBiasedRounder));
  const auto n = rounded - splat(kBiasedRounder);
  const auto r = hn::NegMulAdd(n, splat(kStepLow), hn::NegMulAdd(n, splat(kStepHigh), z));
  const auto r2 = r * r;
  const auto odd = r * polynomial(r2, 10395.0, 1260.0, 21.0);
  const auto even = polynomial(r2, 10395.0, 4725.0, 210.0, 1.0);
  const auto below = shift_bits_left<52>(rounded) - splat(1.0);
  const auto above = shift_bits_left<52>(rounded) + splat(1.0);
  return hn::MulAdd(below, even, above * odd) / hn::MulAdd(above, even, below * odd);
}

/// With z = nπ + r, both functions are those of r, times (−1)ⁿ.
HWY_INLINE void vector_cos_sin(Vector<float> z, Vector<float>& cosine, Vector<float>& sine) {
  constexpr float kPiHigh = 3.140625F;  // Few bits, so that its product with n is exact.
  constexpr auto kPiLow = static_cast<float>(std::numbers::pi - kPiHigh);
  const auto rounded = hn::MulAdd(z, splat(std::numbers::inv_pi_v<float>), splat(kRounder<float>));
  const auto n = rounded - splat(kRounder<float>);
  const auto r = hn::NegMulAdd(n, splat(kPiLow), hn::NegMulAdd(n, splat(kPiHigh), z));
  const auto r2 = r * r;
  const auto sign = shift_bits_left<31>(rounded);
  cosine = hn::Xor(
      sign, polynomial(r2, 1.0F, -0.499999323F, 0.0416639895F, -0.00138559272F, 2.31943866e-05F));
  sine = hn::Xor(sign, r * polynomial(r2, 1.0F, -0.166666571F, 0.00833301729F, -0.000198066152F,
                                      2.60005477e-06F));
}

/// Taylor's series of cos r from the power 0 on, or of sin r / r from 1 on, for |r| ≤ π/2.
template <int kPower>
HWY_INLINE Vector<double> wave_series(Vector<double> r2, double coefficient = 1) {
  if constexpr (kPower >= 20) {
    return splat(coefficient);
  } else {
    const double next = -coefficient / ((kPower + 1) * (kPower + 2));
    return hn::MulAdd(wave_series<kPower + 2>(r2, next), r2, splat(coefficient));
  }
}

HWY_INLINE void vector_cos_sin(Vector<double> z, Vector<double>& cosine, Vector<double>& sine) {
  constexpr double kPiHigh = 0x1.921fb544p+1;
  constexpr double kPiLow = 1.2154201013012384e-10;
  const auto rounded = hn::MulAdd(z, splat(std::numbers::inv_pi), splat(kRounder<double>));
  const auto n = rounded - splat(kRounder<double>);
  const auto r = hn::NegMulAdd(n, splat(kPiLow), hn::NegMulAdd(n, splat(kPiHigh), z));
  const auto sign = shift_bits_left<63>(rounded);
  cosine = hn::Xor(sign, wave_series<0>(r * r));
  sine = hn::Xor(sign, r * wave_series<1>(r * r));
}

}  // namespace biritz::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
