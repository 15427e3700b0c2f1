// What the sites of rules.cuh have in common in the fused designs.
//
// `Routine` is generated. Its `kPhases` make all that is asked of a phase constant.
#pragma once

#include "kernels/cuda/fused/numbers.cuh"
#include "kernels/cuda/rules.cuh"

namespace biritz::cuda {

/// The passes of the six-product scheme after the first round once or twice between two products,
/// so they lose little in packed fp16 arithmetic, which needs half the instructions.
template <Rule rule,
          bool = rule == Rule::gradient || rule == Rule::tangent || rule == Rule::tangent_adjoint>
struct Arithmetic {
  using Pair = FloatPair;
};
template <Rule rule>
struct Arithmetic<rule, true> {
  using Pair = HalfPair;
};

/// Accurate to about 1e-7. The tanh instruction promises only 11 bits, which would undo the split.
BIRITZ_DEVICE float fast_tanh(float z) {
  constexpr float kTwoOverLog2 = 2.88539008F;
  return 1 - 2 * fast_reciprocal(fast_exp2(kTwoOverLog2 * z) + 1);
}

/// The upper part of a `Value` has the first 8 features of a tile, and the lower part the rest. In
/// a Fourier layer those are cosines and their sines.
template <class Value, bool fourier>
struct Activation {
  static BIRITZ_DEVICE Value at(Value z) {
    if constexpr (fourier) {
      return {at_each(z.upper, [](float x) BIRITZ_INLINED { return fast_cos(x); }),
              at_each(z.upper, [](float x) BIRITZ_INLINED { return fast_sin(x); })};
    } else {
      return at_each(z, [](float x) BIRITZ_INLINED { return fast_tanh(x); });
    }
  }

  static BIRITZ_DEVICE rules::Slopes<Value> slopes_at(const Value& value) {
    if constexpr (fourier) {
      const auto zero = Value::of(-0.0F).upper;
      const auto cosine = rules::cosine_slopes(value.upper, value.lower, zero);
      const auto sine = rules::sine_slopes(value.upper, value.lower, zero);
      return {{cosine.first, sine.first}, {cosine.second, sine.second}, {cosine.third, sine.third}};
    } else {
      return rules::tanh_slopes(value, Value::of(1));
    }
  }
};

/// Scales one network's cotangents, and notes the largest.
class CotangentScaler {
 public:
  CotangentScaler() = default;
  BIRITZ_DEVICE explicit CotangentScaler(LossScale scale) : factor_(power_of_two(scale.scale)) {}

  template <class Value>
  BIRITZ_DEVICE Value operator()(Value cotangents) {
    return at_each(cotangents, [&](float cotangent) BIRITZ_INLINED {
      const unsigned magnitude = float_bits(cotangent) & 0x7FFFFFFFU;
      largest_ = magnitude > largest_ ? magnitude : largest_;
      return cotangent * factor_;
    });
  }

  /// Whole warps call this.
  BIRITZ_DEVICE void report(Observation& observation) const {
    const unsigned largest = warp_max(largest_);
    if (lane() == 0) atomic_max(&observation.largest_cotangent, largest);
  }

 private:
  float factor_ = 0;
  unsigned largest_ = 0;
};

/// `Site` derives from this, and adds the arrays and the table.
template <class Site, class Routine, int index, class Value>
class FusedSite {
  static constexpr int kStreams = Routine::kPhases[index].operation.streams.count;
  using Function = Activation<Value, Routine::kPhases[index].operation.fourier>;

 public:
  static constexpr bool kHasDerivatives = kStreams > 1;

  BIRITZ_DEVICE Operation operation() const {
    constexpr Operation kOperation = Routine::kPhases[index].operation;
    return kOperation;
  }
  BIRITZ_DEVICE Streams streams() const { return operation().streams; }

  BIRITZ_DEVICE Value constant(float value) const { return Value::of(value); }
  BIRITZ_DEVICE Value product(int stream) const { return products_[stream]; }
  template <class Part>
  BIRITZ_DEVICE void set_product(int stream, Tile<Part> value) {
    products_[stream] = convert<Value>(value);
  }

  BIRITZ_DEVICE Activated<Value> activate(Value z) const {
    const Value value = Function::at(z);
    if constexpr (kHasDerivatives) return {value, Function::slopes_at(value)};
    return {value, {}};
  }
  BIRITZ_DEVICE rules::Slopes<Value> slopes() const {
    return Function::slopes_at(static_cast<const Site*>(this)->activation.load(0));
  }

  CotangentScaler scale_cotangent;

 private:
  Value products_[kStreams];
};

}  // namespace biritz::cuda
