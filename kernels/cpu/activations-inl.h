// The rules of kernels/math/layer_rules.h over a panel, while it is still in L1 from its product.
#if defined(BIRITZ_CPU_ACTIVATIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BIRITZ_CPU_ACTIVATIONS_INL_H
#undef BIRITZ_CPU_ACTIVATIONS_INL_H
#else
#define BIRITZ_CPU_ACTIVATIONS_INL_H
#endif

#include <array>
#include <cstddef>

#include "kernels/cpu/composition-inl.h"
#include "kernels/cpu/primitives.h"
#include "kernels/cpu/vector-inl.h"
#include "kernels/math/layer_rules.h"

HWY_BEFORE_NAMESPACE();
namespace biritz::cpu::HWY_NAMESPACE {

// A unit has one output, or two: the branches of its activation. Where a unit's vector lies at
// `i` in a panel, that of its branch b lies at i + b·size, with size = units · panel points.

template <class T>
struct Tanh {
  static constexpr int kBranches = 1;
  using Unit = TanhUnit<T>;

  static HWY_INLINE std::array<Vector<T>, 1> values(Vector<T> z) { return {vector_tanh(z)}; }

  static HWY_INLINE std::array<rules::Slopes<Vector<T>>, 1> slopes(const T* saved,
                                                                   std::ptrdiff_t /*size*/) {
    return {rules::tanh_slopes(load(saved), splat(T{1}))};
  }
};

template <class T>
struct Fourier {
  static constexpr int kBranches = 2;
  using Unit = FourierUnit<T>;

  static HWY_INLINE std::array<Vector<T>, 2> values(Vector<T> z) {
    Vector<T> cosine;
    Vector<T> sine;
    vector_cos_sin(z, cosine, sine);
    return {cosine, sine};
  }

  static HWY_INLINE std::array<rules::Slopes<Vector<T>>, 2> slopes(const T* saved,
                                                                   std::ptrdiff_t size) {
    const Vector<T> cosine = load(saved);
    const Vector<T> sine = load(saved + size);
    return {rules::cosine_slopes(cosine, sine, splat(T{0})),
            rules::sine_slopes(cosine, sine, splat(T{0}))};
  }
};

template <class T, class Sigma>
class ActivationKernels {
 public:
  static constexpr ActivationPrimitives<T> table() {
    return {activate, pull_first_order, push_tangent, pull_value, push_streams, pull_streams};
  }

 private:
  using V = Vector<T>;
  using Index = std::ptrdiff_t;
  static constexpr int kBranches = Sigma::kBranches;
  using AllSlopes = std::array<rules::Slopes<V>, kBranches>;

  static HWY_INLINE Index size_of(int units) { return Index{units} * kPanelPoints<T>; }

  static HWY_INLINE V plus_skip(V value, const T* skip, Index at) {
    return skip != nullptr ? value + load(skip + at) : value;
  }

  static void activate(T* saved, const T* skip, T* output, int units) {
    const Index size = size_of(units);
    // A row at a time: its vectors' long chains of dependent operations then overlap.
    for (Index row = 0; row < size; row += kPanelPoints<T>) {
      // No std::array, whose constructor is not compiled for NEON and so cannot make its vectors.
      V values[kPanelVectors][kBranches];
      for (int v = 0; v < kPanelVectors; ++v) {
        const auto branches = Sigma::values(load(saved + row + v * kLanes<T>));
        for (int b = 0; b < kBranches; ++b) values[v][b] = branches[b];
      }
      for (int v = 0; v < kPanelVectors; ++v) {
        for (int b = 0; b < kBranches; ++b) {
          const Index at = row + v * kLanes<T> + b * size;
          store(values[v][b], saved + at);
          if (output != saved) store(plus_skip(values[v][b], skip, at), output + at);
        }
      }
    }
  }

  static void pull_first_order(const T* saved, const T* g, T* delta, int units) {
    const Index size = size_of(units);
    for (Index i = 0; i < size; i += kLanes<T>) {
      const AllSlopes slopes = Sigma::slopes(saved + i, size);
      V sum = rules::first_order(slopes[0], load(g + i));
      for (int b = 1; b < kBranches; ++b) {
        sum += rules::first_order(slopes[b], load(g + i + b * size));
      }
      store(sum, delta + i);
    }
  }

  static void push_tangent(const T* saved, const T* skip, const T* g, T* tangent, T* pairings,
                           int units) {
    const Index size = size_of(units);
    for (Index i = 0; i < size; i += kLanes<T>) {
      const AllSlopes slopes = Sigma::slopes(saved + i, size);
      const V z_dot = load(tangent + i);
      for (int b = 0; b < kBranches; ++b) {
        const Index at = i + b * size;
        store(plus_skip(rules::first_order(slopes[b], z_dot), skip, at), tangent + at);
        store(load(g + at) * z_dot, pairings + at);
      }
    }
  }

  static void pull_value(const T* saved, const T* output_adjoint, T* pairings, int units) {
    const Index size = size_of(units);
    for (Index i = 0; i < size; i += kLanes<T>) {
      const AllSlopes slopes = Sigma::slopes(saved + i, size);
      V sum = rules::value_adjoint(slopes[0], load(output_adjoint + i), load(pairings + i));
      for (int b = 1; b < kBranches; ++b) {
        const Index at = i + b * size;
        sum += rules::value_adjoint(slopes[b], load(output_adjoint + at), load(pairings + at));
      }
      store(sum, pairings + i);
    }
  }

  using Site = CompositionSite<T, typename Sigma::Unit>;

  static HWY_INLINE rules::StreamTable table_of(const JetShape& jet) {
    return {jet.rows(), jet.products.data(), static_cast<int>(jet.products.size())};
  }

  static void push_streams(const JetShape& jet, Panels<T> linear, Panels<T> skip, Panels<T> output,
                           int units) {
    activate(linear[0], skip.data, output[0], units);
    const rules::StreamTable streams = table_of(jet);
    const Index size = size_of(units);
    for (Index row = 0; row < size; row += kPanelPoints<T>) {
      rules::compose(Site(linear, skip, output, row, size), streams);
    }
  }

  static void pull_streams(const JetShape& jet, Panels<T> linear, Panels<T> output_adjoint,
                           Panels<T> linear_adjoint, int units) {
    const rules::StreamTable streams = table_of(jet);
    const Index size = size_of(units);
    for (Index row = 0; row < size; row += kPanelPoints<T>) {
      rules::compose_adjoint(Site(linear, output_adjoint, linear_adjoint, row, size), streams);
    }
  }
};

}  // namespace biritz::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
