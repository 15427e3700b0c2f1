// How values, derivatives and their adjoints pass through one activation σ, for any value type with
// +, - and *: a float, a Highway vector or a packed pair of halves.
//
// Highway compiles this header once for each instruction set, which needs its toggling guard. In
// any other translation unit that acts as a plain guard.
#if defined(BIRITZ_LAYER_RULES_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BIRITZ_LAYER_RULES_H
#undef BIRITZ_LAYER_RULES_H
#else
#define BIRITZ_LAYER_RULES_H
#endif

#include "kernels/math/portable.h"

#ifdef HWY_NAMESPACE
HWY_BEFORE_NAMESPACE();
namespace biritz::cpu::HWY_NAMESPACE::rules {
#else
namespace biritz::rules {
#endif

/// σ′, σ″ and σ‴ at one pre-activation z. Those that a caller leaves unused cost nothing.
template <class V>
struct Slopes {
  V first;
  V second;
  V third;
};

/// From t = tanh z. `one` is 1 in the value type.
template <class V>
BIRITZ_INLINE Slopes<V> tanh_slopes(V t, V one) {
  const V first = one - t * t;
  const V minus_two = one - one - one - one;
  const V second = minus_two * t * first;
  return {first, second, minus_two * (first * first + t * second)};
}

/// The two features of a Fourier unit. `zero` is 0 in the value type.
template <class V>
BIRITZ_INLINE Slopes<V> cosine_slopes(V cosine, V sine, V zero) {
  return {zero - sine, zero - cosine, sine};
}

template <class V>
BIRITZ_INLINE Slopes<V> sine_slopes(V cosine, V sine, V zero) {
  return {cosine, zero - sine, zero - cosine};
}

/// tanh⁽ᵏ⁾, for k from 1 to 5.
template <int k, class V>
BIRITZ_INLINE V tanh_slope(const Slopes<V>& slopes) {
  static_assert(k >= 1 && k <= 5);
  if constexpr (k == 1) return slopes.first;
  if constexpr (k == 2) return slopes.second;
  if constexpr (k == 3) return slopes.third;
  if constexpr (k == 4) return slopes.second * (V(4) - V(12) * slopes.first);
  if constexpr (k == 5)
    return slopes.first * (V(16) + V(120) * slopes.first * (slopes.first - V(1)));
}

/// The same for a cosine or a sine, for any k.
template <int k, class V>
BIRITZ_INLINE V wave_slope(const Slopes<V>& slopes) {
  if constexpr (k % 4 == 0) return V(0) - slopes.second;
  if constexpr (k % 4 == 1) return slopes.first;
  if constexpr (k % 4 == 2) return slopes.second;
  if constexpr (k % 4 == 3) return slopes.third;
}

/// Any first-order stream, in either direction: δ = σ′g, ḣ = σ′ż, Jᵢ = σ′Zᵢ, Λ̄ = σ′L̄.
template <class V>
BIRITZ_INLINE V first_order(const Slopes<V>& slopes, V stream) {
  return slopes.first * stream;
}

/// A second-order stream: L = σ′Λ + σ″S, where S is ΣZᵢ² for the Laplacian and ZᵢZⱼ for an entry of
/// the Hessian.
template <class V>
BIRITZ_INLINE V second_order(const Slopes<V>& slopes, V linear, V products) {
  return slopes.first * linear + slopes.second * products;
}

/// S̄ = σ″L̄. Each product ZᵢZⱼ in S then adds S̄Zⱼ to Z̄ᵢ and S̄Zᵢ to Z̄ⱼ.
template <class V>
BIRITZ_INLINE V products_adjoint(const Slopes<V>& slopes, V second_order_adjoint) {
  return slopes.second * second_order_adjoint;
}

/// z̄ = σ′h̄ + σ″·pairings. `pairings` sums each derivative stream before the activation times its
/// adjoint after it: ż·g in the six-product scheme, ΣZᵢJ̄ᵢ + ΣΛL̄ with forward streams.
template <class V>
BIRITZ_INLINE V value_adjoint(const Slopes<V>& slopes, V output_adjoint, V pairings) {
  return slopes.first * output_adjoint + slopes.second * pairings;
}

/// The same with second-order streams, which add σ‴·ΣSL̄.
template <class V>
BIRITZ_INLINE V value_adjoint(const Slopes<V>& slopes, V output_adjoint, V pairings,
                              V product_pairings) {
  return value_adjoint(slopes, output_adjoint, pairings) + slopes.third * product_pairings;
}

}  // namespace rules
#ifdef HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
