// The vector type, and the transcendental functions of the activations.
#if defined(BIRITZ_CPU_VECTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BIRITZ_CPU_VECTOR_INL_H
#undef BIRITZ_CPU_VECTOR_INL_H
#else
#define BIRITZ_CPU_VECTOR_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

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
template <class... Rest>
HWY_INLINE Vector<float> polynomial(Vector<float> x, float constant, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat(constant);
  } else {
    return hn::MulAdd(polynomial(x, rest...), x, splat(constant));
  }
}

/// Adding 1.5·2²³ rounds a float to an integer, which then sits in the low bits of the sum.
constexpr float kRounder = 12582912.0F;

template <int kBits>
HWY_INLINE Vector<float> shift_bits_left(Vector<float> value) {
  const hn::RebindToUnsigned<Tag<float>> bits;
  return hn::BitCast(Tag<float>(), hn::ShiftLeft<kBits>(hn::BitCast(bits, value)));
}

// In fp32, short minimax polynomials give an absolute error of about 2e-7 in far fewer operations
// than Highway's general functions.

/// tanh z = m / (m + 2), where m = e²ᶻ − 1 = 2ⁿ(2ʳ − 1) + (2ⁿ − 1) stays accurate near 0.
HWY_INLINE Vector<float> vector_tanh(Vector<float> z) {
  constexpr float kSaturated = 10;
  constexpr float kExponentBias = 127;
  // z comes second, which on x86 lets a NaN through.
  const auto exponent = hn::Min(splat(kSaturated), hn::Max(splat(-kSaturated), z)) *
                        splat(2 * std::numbers::log2e_v<float>);
  const auto rounded = exponent + splat(kRounder + kExponentBias);
  const auto r = exponent - (rounded - splat(kRounder + kExponentBias));
  const auto two_to_n = shift_bits_left<23>(rounded);
  const auto series = polynomial(r, 0.693147188F, 0.240226498F, 0.0555035743F, 0.00961823749F,
                                 0.00133907355F, 0.000154035126F);
  const auto m = hn::MulAdd(two_to_n * r, series, two_to_n - splat(1.0F));
  return m / (m + splat(2.0F));
}

HWY_INLINE Vector<double> vector_tanh(Vector<double> z) { return hn::Tanh(Tag<double>(), z); }

/// With z = nπ + r, both functions are those of r, times (−1)ⁿ.
HWY_INLINE void vector_cos_sin(Vector<float> z, Vector<float>& cosine, Vector<float>& sine) {
  constexpr float kPiHigh = 3.140625F;  // Few bits, so that its product with n is exact.
  constexpr auto kPiLow = static_cast<float>(std::numbers::pi - kPiHigh);
  const auto rounded = hn::MulAdd(z, splat(std::numbers::inv_pi_v<float>), splat(kRounder));
  const auto n = rounded - splat(kRounder);
  const auto r = hn::NegMulAdd(n, splat(kPiLow), hn::NegMulAdd(n, splat(kPiHigh), z));
  const auto r2 = r * r;
  const auto sign = shift_bits_left<31>(rounded);
  cosine = hn::Xor(
      sign, polynomial(r2, 1.0F, -0.499999323F, 0.0416639895F, -0.00138559272F, 2.31943866e-05F));
  sine = hn::Xor(sign, r * polynomial(r2, 1.0F, -0.166666571F, 0.00833301729F, -0.000198066152F,
                                      2.60005477e-06F));
}

HWY_INLINE void vector_cos_sin(Vector<double> z, Vector<double>& cosine, Vector<double>& sine) {
  cosine = hn::Cos(Tag<double>(), z);
  sine = hn::Sin(Tag<double>(), z);
}

}  // namespace biritz::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
