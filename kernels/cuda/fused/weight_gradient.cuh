// One warp's patch of dW and db, summed over points from shared memory or from tapes.
#pragma once

#include "kernels/cuda/fused/partial.cuh"

namespace biritz::cuda {

/// `length` tiles out of `limit`. The last patch moves back to fit, and so repeats a few of its
/// neighbour's, which it does not write.
template <int length, int limit>
struct PatchSide {
  static_assert(length <= limit);

  BIRITZ_DEVICE explicit PatchSide(unsigned index)
      : repeated(index == limit / length ? length - limit % length : 0), first(index * length - repeated) {}

  int repeated;
  unsigned first;
};

template <class Routine, int index>
class WeightGradient {
  static constexpr int kTiles = Routine::kPhases[index].tiles;
  static constexpr int kDepth = Routine::kPhases[index].depth;
  static constexpr int kRows = Routine::kPhases[index].patch_tiles;
  static constexpr int kColumns = Routine::kPhases[index].patch_depth;
  static constexpr int kWeights = Routine::kPhases[index].weights;
  static constexpr int kBiases = Routine::kPhases[index].biases;
  static constexpr bool kFourier = Routine::kPhases[index].operation.fourier;

 public:
  static constexpr int kPatches = Routine::kPhases[index].patches();
  static constexpr int kNetwork = Routine::kPhases[index].operation.network;

  BIRITZ_DEVICE explicit WeightGradient(unsigned patch)
      : rows_(patch / divide_up(kDepth, kColumns)), columns_(patch % divide_up(kDepth, kColumns)) {}

  BIRITZ_DEVICE void add_block(char* tape) {
    add_products<Role::adjoints, Role::inputs>(tape);
    add_products<Role::deltas, Role::tangents>(tape);
  }

  template <class Writer>
  BIRITZ_DEVICE void write(Writer& writer) const {
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      if (row < rows_.repeated) continue;
      const unsigned tile = rows_.first + row;
#pragma unroll
      for (int column = 0; column < kColumns; ++column) {
        if (column < columns_.repeated) continue;
        writer.write_fragment(kWeights + (tile * kDepth + columns_.first + column) * kFragmentSlots,
                              by_unit(weights_[row][column][0]), by_unit(weights_[row][column][1]));
      }
      if (columns_.first == 0 && first_point() == 0) {
        writer.write_biases(kBiases + tile * kTileFeatures, by_unit(biases_[row]));
      }
    }
  }

 private:
  /// A Fourier unit's gradient is that of its cosine plus that of its sine.
  static BIRITZ_DEVICE FloatTile by_unit(const Sums& sums) {
    const FloatTile tile = sums.tile();
    return kFourier ? FloatTile{tile.upper + tile.lower, {}} : tile;
  }

  /// One factor's tiles for one group of points.
  template <Role role, int count, int limit>
  static BIRITZ_DEVICE void load(HalfTile (&tiles)[count], char* tape, unsigned batch, int group,
                                 unsigned first) {
    constexpr Placement kArray = Routine::kPhases[index].arrays[role];
const TileAddress address(tape, batch * limit + first);
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const int distance = (group * limit + i) * kTileBytes;
      tiles[i] = kArray.shared >= 0 ? address.load_shared(kArray.shared + distance)
                                    : address.on_tape(kArray.tape + distance);
    }
  }

  template <Role left_role, Role right_role>
  BIRITZ_DEVICE void add_products(char* tape) {
    constexpr int kPointGroups = Routine::kPhases[index].arrays[left_role].streams * Routine::kGroups;
    // The loads of this many groups are in flight together.
    constexpr bool kDeep = Routine::kTapeBytes > 0 && kRows + kColumns <= 7;
    constexpr int kBatch = kDeep && kPointGroups % 4 == 0 ? 4 : 2 - kPointGroups % 2;
#pragma unroll 1
    for (int first = 0; first < kPointGroups; first += kBatch) {
      HalfTile left[kBatch][kRows];
      HalfTile right[kBatch][kColumns];
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        load<left_role, kRows, kTiles>(left[i], tape, first, i, rows_.first);
        load<right_role, kColumns, kDepth>(right[i], tape, first, i, columns_.first);
      }
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        const bool is_value_stream = first + i < Routine::kGroups;
        add_group<left_role == Role::adjoints>(left[i], right[i], is_value_stream);
      }
    }
  }

  template <bool has_bias>
  BIRITZ_DEVICE void add_group(const HalfTile (&left)[kRows], const HalfTile (&right)[kColumns],
                               bool is_value_stream) {
    const unsigned bias_input = is_value_stream ? HalfPair::of(1).word : 0;
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const unsigned features[2] = {left[row].upper.word, left[row].lower.word};
      if constexpr (has_bias) mma_k8(biases_[row].numbers, features, bias_input);
#pragma unroll
      for (int column = 0; column < kColumns; ++column) {
        mma_k8(weights_[row][column][0].numbers, features, right[column].upper.word);
        mma_k8(weights_[row][column][1].numbers, features, right[column].lower.word);
      }
    }
  }

  PatchSide<kRows, kTiles> rows_;
  PatchSide<kColumns, kDepth> columns_;
  Sums weights_[kRows][kColumns][2];
  Sums biases_[kRows];
};

}  // namespace biritz::cuda
