// The share of the gradient that one block, or one slice of the tape, has summed. Each slot is
// written by one thread and the partials are added in a fixed order, so reruns agree bit for bit.
#pragma once

#include "kernels/cuda/fused/tile.cuh"

namespace biritz::cuda {

/// The 8 slots of a fragment that one lane owns.
template <class Pair>
struct alignas(16) LaneSlots {
  Tile<Pair> halves[2];
};

/// For the many partials of blocks that sum their own weight gradients. These are never added to.
struct HalfPartials {
  using Pair = HalfPair;
  using Number = unsigned short;
  /// A sum over a block's points outgrows its terms.
  static constexpr int kExponent = -4;
  static constexpr float kLargest = 65504;

  static BIRITZ_DEVICE void write(Number& to, float value, bool /*add*/) {
    to = static_cast<Number>(pack_halves(value, 0));
  }
  static BIRITZ_DEVICE void write(LaneSlots<Pair>& to, LaneSlots<FloatPair> value, bool /*add*/) {
    to = {{convert<HalfTile>(value.halves[0]), convert<HalfTile>(value.halves[1])}};
  }
};

struct FloatPartials {
  using Pair = FloatPair;
  using Number = float;
  static constexpr int kExponent = 0;
  static constexpr float kLargest = 1e30F;

  static BIRITZ_DEVICE void write(Number& to, float value, bool add) {
    to = add ? to + value : value;
  }
  static BIRITZ_DEVICE void write(LaneSlots<Pair>& to, LaneSlots<FloatPair> value, bool add) {
    if (add) {
      const LaneSlots<Pair> old = to;
      value = {{old.halves[0] + value.halves[0], old.halves[1] + value.halves[1]}};
    }
    to = value;
  }
};

/// Every adjoint ends in some weight gradient, and an infinity or a NaN survives every product. So
/// checking what is written here sees every overflow of the backward passes.
template <class Partials>
class PartialWriter {
 public:
  BIRITZ_DEVICE PartialWriter(typename Partials::Number* slots, bool add)
      : slots_(slots), add_(add) {}

  BIRITZ_DEVICE void write_fragment(int first_slot, FloatTile left, FloatTile right) {
    auto* const lanes = reinterpret_cast<LaneSlots<typename Partials::Pair>*>(slots_ + first_slot);
    Partials::write(lanes[lane()], {{checked(left), checked(right)}}, add_);
  }

  BIRITZ_DEVICE void write_number(int slot, float value) {
    Partials::write(slots_[slot], checked(value), add_);
  }

  BIRITZ_DEVICE bool overflowed() const { return !in_range_; }

 private:
  BIRITZ_DEVICE float checked(float value) {
    value *= power_of_two(Partials::kExponent);
    in_range_ &= ::fabs(value) <= Partials::kLargest;
    return value;
  }
  BIRITZ_DEVICE FloatTile checked(FloatTile tile) {
    return {{checked(tile.upper.first), checked(tile.upper.second)},
            {checked(tile.lower.first), checked(tile.lower.second)}};
  }

  typename Partials::Number* slots_;
  bool add_;
  bool in_range_ = true;
};

}  // namespace biritz::cuda
