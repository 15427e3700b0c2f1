// The rules of kernels/math/layer_rules.h over a panel, while it is still in L1 from its product.
#if defined(BIRITZ_CPU_ACTIVATIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BIRITZ_CPU_ACTIVATIONS_INL_H
#undef BIRITZ_CPU_ACTIVATIONS_INL_H
#else
#define BIRITZ_CPU_ACTIVATIONS_INL_H
#endif

#include <array>
#include <cstddef>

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

  static HWY_INLINE std::array<Vector<T>, 1> values(Vector<T> z) { return {vector_tanh(z)}; }

  static HWY_INLINE std::array<rules::Slopes<Vector<T>>, 1> slopes(const T* saved,
                                                                   std::ptrdiff_t /*size*/) {
    return {rules::tanh_slopes(load(saved), splat(T{1}))};
  }
};

template <class T>
struct Fourier {
  static constexpr int kBranches = 2;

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

  static void push_tangent(const T* saved, const T* skip, T* tangent, T* g, int units) {
    const Index size = size_of(units);
    for (Index i = 0; i < size; i += kLanes<T>) {
      const AllSlopes slopes = Sigma::slopes(saved + i, size);
      const V z_dot = load(tangent + i);
      for (int b = 0; b < kBranches; ++b) {
        const Index at = i + b * size;
        store(plus_skip(rules::first_order(slopes[b], z_dot), skip, at), tangent + at);
        store(load(g + at) * z_dot, g + at);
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

  /// The streams of one vector of units, before the activation and after it.
  class UnitStreams {
   public:
    HWY_INLINE UnitStreams(Panels<T> before, Panels<T> after, Index i, Index size)
        : before_{before.data + i, before.stride},
          after_{after.data + i, after.stride},
          size_(size),
          slopes_(Sigma::slopes(before_.data, size)) {}

    [[nodiscard]] HWY_INLINE V linear(int stream) const { return load(before_[stream]); }

   protected:
    Panels<T> before_;
    Panels<T> after_;
    Index size_;
    AllSlopes slopes_;
  };

  class Pusher : public UnitStreams {
   public:
    HWY_INLINE Pusher(Panels<T> linear, Panels<T> skip, Panels<T> output, Index i, Index size)
        : UnitStreams(linear, output, i, size), skip_(skip), i_(i) {}

    HWY_INLINE void push_first_order(int stream, V z) const {
      for (int b = 0; b < kBranches; ++b) put(stream, b, rules::first_order(this->slopes_[b], z));
    }

    HWY_INLINE void push_second_order(int stream, V products) const {
      const V lambda = this->linear(stream);
      for (int b = 0; b < kBranches; ++b) {
        put(stream, b, rules::second_order(this->slopes_[b], lambda, products));
      }
    }

   private:
    HWY_INLINE void put(int stream, int branch, V value) const {
      store(plus_skip(value, skip_.data, stream * skip_.stride + i_),
            this->after_[stream] + branch * this->size_);
    }

    Panels<T> skip_;
    Index i_;
  };

  static void push_streams(const JetShape& jet, Panels<T> linear, Panels<T> skip, Panels<T> output,
                           int units) {
    activate(linear[0], skip.data, output[0], units);
    const Index size = size_of(units);
    // Copies, since the compiler must assume that a vector store changes the jet.
    const int dimension = jet.dimension;
    const bool has_laplacian = jet.laplacian;
    for (Index i = 0; i < size; i += kLanes<T>) {
      const Pusher unit(linear, skip, output, i, size);
      V squares = splat(T{0});
      for (int s = 1; s <= dimension; ++s) {
        const V z = unit.linear(s);
        squares = hn::MulAdd(z, z, squares);
        unit.push_first_order(s, z);
      }
      if (has_laplacian) unit.push_second_order(dimension + 1, squares);
    }
    int s = jet.first_hessian_row();
    for (const auto [row, column] : jet.hessian) {
      for (Index i = 0; i < size; i += kLanes<T>) {
        const Pusher unit(linear, skip, output, i, size);
        unit.push_second_order(s, unit.linear(1 + row) * unit.linear(1 + column));
      }
      ++s;
    }
  }

  /// Replaces streams by their adjoints, and gathers the sums of z̄ as it goes.
  class Puller : public UnitStreams {
   public:
    HWY_INLINE Puller(Panels<T> linear, Panels<T> output_adjoint, Index i, Index size)
        : UnitStreams(linear, output_adjoint, i, size) {
      for (int b = 0; b < kBranches; ++b) pairings_[b] = product_pairings_[b] = splat(T{0});
    }

    /// S̄ of a second-order stream.
    [[nodiscard]] HWY_INLINE V products_adjoint(int stream) const {
      V sum = rules::products_adjoint(this->slopes_[0], adjoint(stream, 0));
      for (int b = 1; b < kBranches; ++b) {
        sum += rules::products_adjoint(this->slopes_[b], adjoint(stream, b));
      }
      return sum;
    }

    /// `from_products` is what the products that contain this stream add to its adjoint.
    HWY_INLINE void pull_derivative(int stream, V from_products) {
      const V before = this->linear(stream);
      for (int b = 0; b < kBranches; ++b) {
        pairings_[b] = hn::MulAdd(before, adjoint(stream, b), pairings_[b]);
        from_products += rules::first_order(this->slopes_[b], adjoint(stream, b));
      }
      store(from_products, this->before_[stream]);
    }

    HWY_INLINE void pull_second_order(int stream, V products) {
      for (int b = 0; b < kBranches; ++b) {
        product_pairings_[b] = hn::MulAdd(products, adjoint(stream, b), product_pairings_[b]);
      }
      pull_derivative(stream, splat(T{0}));
    }

    HWY_INLINE void pull_value() {
      V sum = splat(T{0});
      for (int b = 0; b < kBranches; ++b) {
        sum += rules::value_adjoint(this->slopes_[b], adjoint(0, b), pairings_[b],
                                    product_pairings_[b]);
      }
      store(sum, this->before_[0]);
    }

   private:
    [[nodiscard]] HWY_INLINE V adjoint(int stream, int branch) const {
      return load(this->after_[stream] + branch * this->size_);
    }

    V pairings_[kBranches];
    V product_pairings_[kBranches];
  };

  /// Leaves what the Hessian's products add to each Z̄ᵢ in `extra`, since all Zᵢ are still needed.
  static HWY_INLINE void pull_hessian(const JetShape& jet, Puller& unit, T* extra) {
    for (int axis = 0; axis < jet.dimension; ++axis) store(splat(T{0}), extra + axis * kLanes<T>);
    int s = jet.first_hessian_row();
    for (const auto [row, column] : jet.hessian) {
      const V s_bar = unit.products_adjoint(s);
      T* of_row = extra + row * kLanes<T>;
      T* of_column = extra + column * kLanes<T>;
      store(hn::MulAdd(s_bar, unit.linear(1 + column), load(of_row)), of_row);
      store(hn::MulAdd(s_bar, unit.linear(1 + row), load(of_column)), of_column);
      unit.pull_second_order(s++, unit.linear(1 + row) * unit.linear(1 + column));
    }
  }

  static void pull_streams(const JetShape& jet, Panels<T> linear, Panels<T> output_adjoint,
                           T* scratch, int units) {
    const Index size = size_of(units);
    const int dimension = jet.dimension;
    const bool has_laplacian = jet.laplacian;
    const bool has_hessian = !jet.hessian.empty();
    for (Index i = 0; i < size; i += kLanes<T>) {
      Puller unit(linear, output_adjoint, i, size);
      if (has_hessian) pull_hessian(jet, unit, scratch);
      const V s_bar = has_laplacian ? unit.products_adjoint(dimension + 1) : splat(T{0});
      V squares = splat(T{0});
      for (int axis = 0; axis < dimension; ++axis) {
        const V z = unit.linear(1 + axis);
        squares = hn::MulAdd(z, z, squares);
        V from_products = (s_bar + s_bar) * z;
        if (has_hessian) from_products += load(scratch + axis * kLanes<T>);
        unit.pull_derivative(1 + axis, from_products);
      }
      if (has_laplacian) unit.pull_second_order(dimension + 1, squares);
      unit.pull_value();
    }
  }
};

}  // namespace biritz::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
