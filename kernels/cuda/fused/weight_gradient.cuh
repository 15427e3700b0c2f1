// One warp's patch of dW and db, summed over points from shared memory or from tapes.
#pragma once

#include "kernels/cuda/fused/partial.cuh"

namespace biritz::cuda {

template <class Term, int index>
class WeightGradient {
  static constexpr int kTiles = Term::kPhases[index].tiles;
  static constexpr int kDepth = Term::kPhases[index].depth;
  static constexpr int kRows = Term::kPhases[index].patch_tiles;
  static constexpr int kColumns = Term::kPhases[index].patch_depth;
  static constexpr int kWeights = Term::kPhases[index].weights;
  static constexpr int kBiases = Term::kPhases[index].biases;
  static constexpr bool kFourier = Term::kPhases[index].operation.fourier;

 public:
  static constexpr int kPatches = Term::kPhases[index].patches();
  static constexpr int kNetwork = Term::kPhases[index].operation.network;

  BIRITZ_DEVICE explicit WeightGradient(int patch)
      : first_row_(patch / divide_up(kDepth, kColumns) * kRows),
        first_column_(patch % divide_up(kDepth, kColumns) * kColumns) {}

  BIRITZ_DEVICE void add_block(char* tape) {
    add_products<Role::adjoints, Role::inputs>(tape);
    add_products<Role::deltas, Role::tangents>(tape);
  }

  template <class Writer>
  BIRITZ_DEVICE void write(Writer& writer) const {
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const int tile = first_row_ + row;
      if (tile >= kTiles) break;
#pragma unroll
      for (int column = 0; column < kColumns; ++column) {
        if (first_column_ + column >= kDepth) break;
        writer.write_fragment(kWeights + (tile * kDepth + first_column_ + column) * kFragmentSlots,
                              by_unit(weights_[row][column][0]), by_unit(weights_[row][column][1]));
      }
      if (first_column_ == 0 && first_point() == 0) {
        const int slot = kBiases + tile * kTileFeatures + upper_feature();
        writer.write_number(slot, by_unit(biases_[row]).upper.first);
        writer.write_number(slot + kTileFeatures / 2, by_unit(biases_[row]).lower.first);
      }
    }
  }

 private:
  /// A Fourier unit's gradient is that of its cosine plus that of its sine.
  static BIRITZ_DEVICE FloatTile by_unit(const Sums& sums) {
    const FloatTile tile = sums.tile();
    return kFourier ? FloatTile{tile.upper + tile.lower, {}} : tile;
  }

  /// A patch that sticks out of the matrix repeats the last tile, and `write` drops the result.
  template <Role role, int count>
  static BIRITZ_DEVICE void load(HalfTile (&tiles)[count], char* tape, int points, int first,
                                 int limit) {
    constexpr Placement kArray = Term::kPhases[index].arrays[role];
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const int tile = limit % count == 0 || first + i < limit ? first + i : limit - 1;
      tiles[i] = load_tile(kArray, tape, (points * limit + tile) * kTileBytes);
    }
  }

  template <Role left_role, Role right_role>
  BIRITZ_DEVICE void add_products(char* tape) {
    constexpr int kPointGroups = Term::kPhases[index].arrays[left_role].streams * Term::kGroups;
    // The loads of this many groups are in flight together.
    constexpr int kBatch = kPointGroups % 4 == 0 && kRows + kColumns <= 7 ? 4 : 2 - kPointGroups % 2;
#pragma unroll 1
    for (int first = 0; first < kPointGroups; first += kBatch) {
      HalfTile left[kBatch][kRows];
      HalfTile right[kBatch][kColumns];
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        load<left_role>(left[i], tape, first + i, first_row_, kTiles);
        load<right_role>(right[i], tape, first + i, first_column_, kDepth);
      }
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        const bool is_value_stream = first + i < Term::kGroups;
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

  int first_row_;
  int first_column_;
  Sums weights_[kRows][kColumns][2];
  Sums biases_[kRows];
};

}  // namespace biritz::cuda
