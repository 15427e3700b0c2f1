// The fused path's side of rules.cuh: a warp's job in one phase, and the sites within it.
//
// `Routine` is generated. It has `kGroups`, the groups of 8 points in a block; `kTable`, where the
// table lies in shared memory; and `kPhases`, so all that is asked of a phase is constant.
#pragma once

#include "kernels/cuda/fused/tile.cuh"
#include "kernels/cuda/rules.cuh"

namespace biritz::cuda {

template <bool half_precision>
struct Arithmetic {
  using Value = FloatTile;
};
template <>
struct Arithmetic<true> {
  using Value = HalfTile;
};

/// The passes of the six-product scheme after the first round once or twice between two products,
/// so they lose little in packed fp16 arithmetic, which needs half the instructions.
BIRITZ_DEVICE constexpr bool runs_in_half_precision(Rule rule) {
  return rule == Rule::gradient || rule == Rule::tangent || rule == Rule::tangent_adjoint;
}

/// Accurate to about 1e-7. The tanh instruction promises only 11 bits, which would undo the split.
BIRITZ_DEVICE float fast_tanh(float z) {
  constexpr float kTwoOverLog2 = 2.88539008F;
  return 1 - 2 * fast_reciprocal(fast_exp2(kTwoOverLog2 * z) + 1);
}

template <class Design>
BIRITZ_DEVICE float* table() {
  return reinterpret_cast<float*>(shared_memory() + Design::kTable);
}

/// One tile of an array, in all its streams.
template <class Routine, int index, Role role, class Value>
class TileView {
 public:
  BIRITZ_DEVICE void point_at(TileAddress address) { address_ = address; }

  /// Starts all loads at once. Left to `load`, each would wait behind the stores before it.
  BIRITZ_DEVICE void fetch() {
#pragma unroll
    for (int stream = 0; stream < kStreams; ++stream) {
      if (kShared < 0) fetched_[stream] = address_.on_tape(kTape + offset(stream));
    }
  }

  BIRITZ_DEVICE constexpr bool exists() const { return kStreams > 0; }

  BIRITZ_DEVICE Value load(int stream) const {
    const auto high = convert<Value>(kShared >= 0 ? address_.load_shared(kShared + offset(stream))
                                                  : fetched_[stream]);
    return kLow >= 0 ? high + convert<Value>(address_.load_shared(kLow + offset(stream))) : high;
  }

  BIRITZ_DEVICE void store(int stream, Value value) const {
    const auto high = convert<HalfTile>(value);
    if constexpr (kShared >= 0) address_.store_shared(kShared + offset(stream), high);
    if constexpr (kTape >= 0) address_.on_tape(kTape + offset(stream)) = high;
    if constexpr (kLow >= 0) {
      address_.store_shared(kLow + offset(stream), convert<HalfTile>(value - convert<Value>(high)));
    }
  }

 private:
  static constexpr int kTiles = Routine::kPhases[index].tiles;
  static constexpr int kShared = Routine::kPhases[index].arrays[role].shared;
  static constexpr int kLow = Routine::kPhases[index].arrays[role].low;
  static constexpr int kTape = Routine::kPhases[index].arrays[role].tape;
  static constexpr int kStreams = Routine::kPhases[index].arrays[role].streams;

  static BIRITZ_DEVICE int offset(int stream) {
    return stream * Routine::kGroups * kTiles * kTileBytes;
  }

  TileAddress address_;
  HalfTile fetched_[kStreams > 0 ? kStreams : 1];
};

/// In a Fourier layer the upper features of a tile are cosines, and the lower ones their sines.
template <class Routine, int index>
class FusedSite {
  static constexpr Rule kRule = Routine::kPhases[index].operation.rule;
  static constexpr bool kFourier = Routine::kPhases[index].operation.fourier;
  static constexpr int kTiles = Routine::kPhases[index].tiles;
  static constexpr int kFeatures = Routine::kPhases[index].operation.features;
  static constexpr int kStreams = Routine::kPhases[index].operation.streams.count;
  using Value = typename Arithmetic<runs_in_half_precision(kRule)>::Value;

 public:
  /// At the group of points that comes `later` after the first of a job.
  BIRITZ_DEVICE void point_at(char* tape, TilePosition first, int later = 0) {
    position_ = {first.tile, first.group + later};
    TileAddress address(tape, first.group * kTiles + first.tile);
    address.advance(later * kTiles * kTileBytes);
    output.point_at(address);
    activation.point_at(address);
    skip.point_at(address);
    saved.point_at(address);
    kept.point_at(address);
  }

  BIRITZ_DEVICE void fetch() {
    if (kRule != Rule::forward) activation.fetch();
    skip.fetch();
    saved.fetch();
  }

  BIRITZ_DEVICE Operation operation() const {
    constexpr Operation kOperation = Routine::kPhases[index].operation;
    return kOperation;
  }
  BIRITZ_DEVICE Streams streams() const { return operation().streams; }

  template <int candidate = 0>
  BIRITZ_DEVICE StreamPair hessian_pair(int entry) const {
    constexpr StreamPair kPair = Routine::kPhases[index].hessian[candidate];
    if constexpr (Routine::kPhases[index].hessian[candidate + 1].first != 0) {
      if (entry != candidate) return hessian_pair<candidate + 1>(entry);
    }
    return kPair;
  }

  BIRITZ_DEVICE Value constant(float value) const { return Value::of(value); }
  BIRITZ_DEVICE Value on_feature(int feature, float value) const {
    return {FloatPair::of(feature == upper() ? value : 0),
            FloatPair::of(feature == lower() ? value : 0)};
  }
  BIRITZ_DEVICE Value product(int stream) const { return products_[stream]; }
  template <class Pair>
  BIRITZ_DEVICE void set_product(int stream, Tile<Pair> value) {
    products_[stream] = convert<Value>(value);
  }
  BIRITZ_DEVICE Value bias() const { return biases; }

  BIRITZ_DEVICE Value read_rows(int first_row) const {
    return {upper() < kFeatures ? table_entry(first_row + upper()) : FloatPair{},
            lower() < kFeatures ? table_entry(first_row + lower()) : FloatPair{}};
  }
  BIRITZ_DEVICE void write_rows(int first_row, Value value) const {
    if (upper() < kFeatures) table_entry(first_row + upper()) = value.upper;
    if (lower() < kFeatures) table_entry(first_row + lower()) = value.lower;
  }

  BIRITZ_DEVICE Value scale_seed(Value seed) {
    note_seed(seed.upper.first);
    note_seed(seed.upper.second);
    note_seed(seed.lower.first);
    note_seed(seed.lower.second);
    return seed * constant(loss_scale);
  }

  BIRITZ_DEVICE Activated<Value> activate(Value z) const {
    const Value value = kFourier ? Value{{fast_cos(z.upper.first), fast_cos(z.upper.second)},
                                         {fast_sin(z.lower.first), fast_sin(z.lower.second)}}
                                 : Value{{fast_tanh(z.upper.first), fast_tanh(z.upper.second)},
                                         {fast_tanh(z.lower.first), fast_tanh(z.lower.second)}};
    return {value, slopes_at(value)};
  }
  BIRITZ_DEVICE rules::Slopes<Value> slopes() const { return slopes_at(activation.load(0)); }

  TileView<Routine, index, Role::output, Value> output;
  TileView<Routine, index, Role::activation, Value> activation;
  TileView<Routine, index, Role::skip, Value> skip;
  TileView<Routine, index, Role::saved, Value> saved;
  TileView<Routine, index, Role::kept, Value> kept;

  // What the rule needs from outside the phase.
  int row_origin;
  FloatTile biases;
  float loss_scale;
  unsigned largest_seed = 0;  ///< As in `Observation`.

 private:
  BIRITZ_DEVICE int upper() const { return position_.tile * kTileFeatures + upper_feature(); }
  BIRITZ_DEVICE int lower() const { return upper() + kTileFeatures / 2; }

  BIRITZ_DEVICE FloatPair& table_entry(int row) const {
    const int group = (row_origin + row) * Routine::kGroups + position_.group;
    return *reinterpret_cast<FloatPair*>(table<Routine>() + group * kGroupPoints + first_point());
  }

  BIRITZ_DEVICE void note_seed(float seed) {
    const unsigned magnitude = float_bits(seed) & 0x7FFFFFFFU;
    largest_seed = magnitude > largest_seed ? magnitude : largest_seed;
  }

  static BIRITZ_DEVICE rules::Slopes<Value> slopes_at(Value value) {
    if constexpr (kFourier) {
      const auto zero = Value::of(0).upper;
      const auto cosine = rules::cosine_slopes(value.upper, value.lower, zero);
      const auto sine = rules::sine_slopes(value.upper, value.lower, zero);
      return {{cosine.first, sine.first}, {cosine.second, sine.second}, {cosine.third, sine.third}};
    } else {
      return rules::tanh_slopes(value, Value::of(1));
    }
  }

  TilePosition position_;
  Value products_[kStreams];
};

}  // namespace biritz::cuda
