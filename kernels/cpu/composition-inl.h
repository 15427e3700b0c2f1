// The sites at which kernels/math/composition.h runs on a panel. Each is one unit at all the
// panel's points, so that reading the table costs little beside the arithmetic.
#if defined(BIRITZ_CPU_COMPOSITION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BIRITZ_CPU_COMPOSITION_INL_H
#undef BIRITZ_CPU_COMPOSITION_INL_H
#else
#define BIRITZ_CPU_COMPOSITION_INL_H
#endif

#include <cstddef>

#include "kernels/cpu/primitives.h"
#include "kernels/cpu/vector-inl.h"
#include "kernels/math/composition.h"
#include "kernels/math/layer_rules.h"

HWY_BEFORE_NAMESPACE();
namespace biritz::cpu::HWY_NAMESPACE {

/// One row of a panel, in registers.
template <class T>
class PanelRow {
 public:
  static_assert(kPanelVectors == 3);

  HWY_INLINE explicit PanelRow(T value) : a_(splat(value)), b_(a_), c_(a_) {}

  static HWY_INLINE PanelRow at(const T* from) {
    return {load(from), load(from + kLanes<T>), load(from + 2 * kLanes<T>)};
  }

  HWY_INLINE void store_at(T* to) const {
    store(a_, to);
    store(b_, to + kLanes<T>);
    store(c_, to + 2 * kLanes<T>);
  }

  HWY_INLINE PanelRow operator+(PanelRow x) const { return {a_ + x.a_, b_ + x.b_, c_ + x.c_}; }
  HWY_INLINE PanelRow operator-(PanelRow x) const { return {a_ - x.a_, b_ - x.b_, c_ - x.c_}; }
  HWY_INLINE PanelRow operator*(PanelRow x) const { return {a_ * x.a_, b_ * x.b_, c_ * x.c_}; }

 private:
  HWY_INLINE PanelRow(Vector<T> a, Vector<T> b, Vector<T> c) : a_(a), b_(b), c_(c) {}

  Vector<T> a_;
  Vector<T> b_;
  Vector<T> c_;
};

/// A tanh unit, whose output is one row.
template <class T>
class TanhUnit {
 public:
  using Row = PanelRow<T>;
  using Output = Row;

  HWY_INLINE TanhUnit(const T* saved, std::ptrdiff_t /*size*/)
      : slopes_(rules::tanh_slopes(Row::at(saved), Row(1))) {}

  [[nodiscard]] HWY_INLINE Output output_at(const T* from) const { return Row::at(from); }
  HWY_INLINE void store_output(Output output, T* to) const { output.store_at(to); }

  template <int k>
  [[nodiscard]] HWY_INLINE Output times_slope(Row linear) const {
    return rules::tanh_slope<k>(slopes_) * linear;
  }
  template <int k>
  [[nodiscard]] HWY_INLINE Row pair_with_slope(Output adjoint) const {
    return times_slope<k>(adjoint);
  }

 private:
  rules::Slopes<Row> slopes_;
};

/// A Fourier unit, whose sine lies `size` numbers after its cosine. sin⁽ᵏ⁾ is cos⁽ᵏ⁻¹⁾.
template <class T>
class FourierUnit {
 public:
  using Row = PanelRow<T>;

  struct Output {
    Row cosine;
    Row sine;

    HWY_INLINE Output operator+(Output x) const { return {cosine + x.cosine, sine + x.sine}; }
    HWY_INLINE Output operator*(Row x) const { return {cosine * x, sine * x}; }
  };

  HWY_INLINE FourierUnit(const T* saved, std::ptrdiff_t size)
      : size_(size), slopes_(rules::cosine_slopes(Row::at(saved), Row::at(saved + size), Row(0))) {}

  [[nodiscard]] HWY_INLINE Output output_at(const T* from) const {
    return {Row::at(from), Row::at(from + size_)};
  }
  HWY_INLINE void store_output(Output output, T* to) const {
    output.cosine.store_at(to);
    output.sine.store_at(to + size_);
  }

  template <int k>
  [[nodiscard]] HWY_INLINE Output times_slope(Row linear) const {
    return {rules::wave_slope<k>(slopes_) * linear, rules::wave_slope<k - 1>(slopes_) * linear};
  }
  template <int k>
  [[nodiscard]] HWY_INLINE Row pair_with_slope(Output adjoint) const {
    return rules::wave_slope<k>(slopes_) * adjoint.cosine +
           rules::wave_slope<k - 1>(slopes_) * adjoint.sine;
  }

 private:
  std::ptrdiff_t size_;
  rules::Slopes<Row> slopes_;
};

/// The unit whose rows start at `offset` in the panels of all streams.
template <class T, class Unit>
class CompositionSite : public Unit {
 public:
  using Row = PanelRow<T>;

  /// Forward, `given` is the skip or null, and `result` the output. Backward they are the adjoints
  /// after the activation and before it.
  HWY_INLINE CompositionSite(Panels<T> linear, Panels<T> given, Panels<T> result,
                             std::ptrdiff_t offset, std::ptrdiff_t size)
      : Unit(linear.data + offset, size),
        linear_{linear.data + offset, linear.stride},
        given_{given.data != nullptr ? given.data + offset : nullptr, given.stride},
        result_{result.data + offset, result.stride} {}

  [[nodiscard]] HWY_INLINE Row constant(double value) const { return Row(static_cast<T>(value)); }
  [[nodiscard]] HWY_INLINE Row linear(int stream) const { return Row::at(linear_[stream]); }

  HWY_INLINE void set_output(int stream, typename Unit::Output output) const {
    if (given_.data != nullptr) output = output + this->output_at(given_[stream]);
    this->store_output(output, result_[stream]);
  }

  [[nodiscard]] HWY_INLINE typename Unit::Output output_adjoint(int stream) const {
    return this->output_at(given_[stream]);
  }
  HWY_INLINE void set_adjoint(int stream, Row adjoint) const { adjoint.store_at(result_[stream]); }
  HWY_INLINE void add_to_adjoint(int stream, Row term) const {
    set_adjoint(stream, Row::at(result_[stream]) + term);
  }

 private:
  Panels<T> linear_;
  Panels<T> given_;
  Panels<T> result_;
};

}  // namespace biritz::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
