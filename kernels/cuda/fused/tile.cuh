// A lane's share of a tile of 16 features × 8 points. Lane 4g + t holds points 2t and 2t + 1 of
// features g (the upper pair) and g + 8 (the lower pair). That is how a tensor core leaves its
// sums, and also how it takes both factors of a weight gradient.
#pragma once

#include "kernels/cuda/fused/layout.h"
#include "kernels/cuda/hardware.cuh"

namespace biritz::cuda {

BIRITZ_DEVICE unsigned lane() { return static_cast<unsigned>(thread_index()) % kWarpSize; }
BIRITZ_DEVICE int upper_feature() { return lane() / 4; }
BIRITZ_DEVICE int first_point() { return lane() % 4 * 2; }

BIRITZ_DEVICE float power_of_two(int exponent) {
  return float_from_bits(static_cast<unsigned>(exponent + 127) << 23U);
}

struct alignas(8) FloatPair {
  float first;
  float second;

  static BIRITZ_DEVICE FloatPair of(float value) { return {value, value}; }
};

struct HalfPair {
  unsigned word;

  static BIRITZ_DEVICE HalfPair of(float value) { return {pack_halves(value, value)}; }
};

template <class Pair>
struct alignas(8) Tile {
  Pair upper;
  Pair lower;

  static BIRITZ_DEVICE Tile of(float value) { return {Pair::of(value), Pair::of(value)}; }
};

using FloatTile = Tile<FloatPair>;
using HalfTile = Tile<HalfPair>;

#define BIRITZ_TILE_OPERATOR(symbol, on_halves)                          \
  BIRITZ_DEVICE FloatPair operator symbol(FloatPair a, FloatPair b) {    \
    return {a.first symbol b.first, a.second symbol b.second};           \
  }                                                                      \
  BIRITZ_DEVICE HalfPair operator symbol(HalfPair a, HalfPair b) {       \
    return {on_halves(a.word, b.word)};                                  \
  }                                                                      \
  template <class Pair>                                                  \
  BIRITZ_DEVICE Tile<Pair> operator symbol(Tile<Pair> a, Tile<Pair> b) { \
    return {a.upper symbol b.upper, a.lower symbol b.lower};             \
  }

BIRITZ_TILE_OPERATOR(+, add_halves)
BIRITZ_TILE_OPERATOR(-, subtract_halves)
BIRITZ_TILE_OPERATOR(*, multiply_halves)

template <class Pair>
BIRITZ_DEVICE void assign(Pair& to, Pair from) {
  to = from;
}
BIRITZ_DEVICE void assign(HalfPair& to, FloatPair from) {
  to.word = pack_halves(from.first, from.second);
}
BIRITZ_DEVICE void assign(FloatPair& to, HalfPair from) {
  unpack_halves(from.word, to.first, to.second);
}

template <class To, class From>
BIRITZ_DEVICE To convert(From from) {
  To to;
  assign(to.upper, from.upper);
  assign(to.lower, from.lower);
  return to;
}

/// The accumulators of one tensor-core product.
struct Sums {
  float numbers[4] = {};

  BIRITZ_DEVICE FloatTile tile() const {
    return {{numbers[0], numbers[1]}, {numbers[2], numbers[3]}};
  }
};

/// A tile of features for one group of points.
struct TilePosition {
  unsigned tile;
  unsigned group;
};

/// A lane's address of one tile, from which the others are constant distances away. Adding those
/// to a pointer, and not to an offset, lets the compiler put them into the instructions.
///
/// In shared memory a tile is row-major, for `load_transposed`. On the tape a lane's share is one
/// piece. Neither has bank conflicts or gaps.
class TileAddress {
 public:
  TileAddress() = default;
  BIRITZ_DEVICE TileAddress(char* tape, unsigned tile)
      : shared_(shared_memory() + (tile * kTileBytes + lane() * sizeof(HalfPair))),
        tape_(tape + (tile * kTileBytes + lane() * unsigned{sizeof(HalfTile)})) {}

  BIRITZ_DEVICE void advance(int distance) {
    shared_ += distance;
    tape_ += distance;
  }

  BIRITZ_DEVICE void store_shared(int distance, HalfTile tile) const {
    in_shared(distance)[0] = tile.upper;
    in_shared(distance)[kWarpSize] = tile.lower;
  }
  BIRITZ_DEVICE HalfTile load_shared(int distance) const {
    return {in_shared(distance)[0], in_shared(distance)[kWarpSize]};
  }
  BIRITZ_DEVICE HalfTile& on_tape(int distance) const {
    return *reinterpret_cast<HalfTile*>(tape_ + distance);
  }

 private:
  BIRITZ_DEVICE HalfPair* in_shared(int distance) const {
    return reinterpret_cast<HalfPair*>(shared_ + distance);
  }

  char* shared_;
  char* tape_;
};

}  // namespace biritz::cuda
