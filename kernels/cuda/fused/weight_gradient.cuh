// One warp's patch of dW and db, summed over points from shared memory or from tapes.
#pragma once

#include "kernels/cuda/fused/partial.cuh"

namespace biritz::cuda {

/// `length` tiles out of `limit`. The last patch moves back to fit, and a patch longer than the
/// matrix repeats its last tile. Neither writes what it computes twice.
template <int length>
class PatchSide {
 public:
  BIRITZ_DEVICE PatchSide(int limit, unsigned index)
      : limit_(limit),
        overlap_(limit > length && index == limit / length ? length - limit % length : 0),
        first_(index * length - overlap_) {}

  BIRITZ_DEVICE unsigned first() const { return first_; }
  BIRITZ_DEVICE bool owns(int i) const { return i >= overlap_ && i < limit_; }

  /// The side's tiles for group `batch + later` of the array that starts at `array`.
  template <bool on_chip>
  BIRITZ_DEVICE void load(HalfTile (&tiles)[length], char* tape, int array, unsigned batch,
                          int later) const {
    const TileAddress address(tape, batch * limit_ + first_);
#pragma unroll
    for (int i = 0; i < length; ++i) {
      const int distance = array + (later * limit_ + (i < limit_ ? i : limit_ - 1)) * kTileBytes;
      tiles[i] = on_chip ? address.load_shared(distance) : address.on_tape(distance);
    }
  }

 private:
  int limit_;
  int overlap_;
  unsigned first_;
};

/// On chip the layout is a constant, and all arithmetic on it folds away.
template <int rows, int columns, bool on_chip>
class WeightGradient {
  /// The loads of this many groups of points are in flight together.
  static constexpr int kBatch = 2;

 public:
  BIRITZ_DEVICE WeightGradient(GradientLayout layout, unsigned patch)
      : layout_(layout),
        rows_(layout.tiles, patch / divide_up(layout.depth, columns)),
        columns_(layout.depth, patch % divide_up(layout.depth, columns)) {}

  BIRITZ_DEVICE void add_block(char* tape) {
    const int pairs = layout_.of_deltas.groups > 0 ? 2 : 1;
#pragma unroll 1
    for (int pair = 0; pair < pairs; ++pair) {
      const int features = pair == 0 ? layout_.of_adjoints.features : layout_.of_deltas.features;
      const int inputs = pair == 0 ? layout_.of_adjoints.inputs : layout_.of_deltas.inputs;
      add_products(tape, features, inputs, pair == 0 ? layout_.groups : 0);
    }
  }

  template <class Pair>
  BIRITZ_DEVICE void write(PartialWriter<Pair>& writer) const {
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      if (!rows_.owns(row)) continue;
      const unsigned tile = rows_.first() + row;
#pragma unroll
      for (int column = 0; column < columns; ++column) {
        if (!columns_.owns(column)) continue;
        const unsigned fragment = tile * layout_.depth + columns_.first() + column;
        writer.write_fragment(layout_.weights + fragment * kFragmentSlots,
                              by_unit(weights_[row][column][0]), by_unit(weights_[row][column][1]));
      }
      if (columns_.first() == 0 && first_point() == 0) {
        writer.write_biases(layout_.biases + tile * kTileFeatures, by_unit(biases_[row]));
      }
    }
  }

 private:
  /// A Fourier unit's gradient is that of its cosine plus that of its sine.
  BIRITZ_DEVICE FloatTile by_unit(const Sums& sums) const {
    const FloatTile tile = sums.tile();
    return layout_.fourier ? FloatTile{tile.upper + tile.lower, {}} : tile;
  }

  /// The first `bias_groups` groups of points count toward the biases. Where there are deltas, they
  /// have as many groups as the adjoints.
  BIRITZ_DEVICE void add_products(char* tape, int features, int inputs, int bias_groups) {
    const int groups = layout_.of_adjoints.groups;
#pragma unroll 1
    for (int first = 0; first < groups; first += kBatch) {
      HalfTile left[kBatch][rows] = {};
      HalfTile right[kBatch][columns] = {};
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        if (groups % kBatch != 0 && first + i >= groups) break;
        rows_.template load<on_chip>(left[i], tape, features, first, i);
        columns_.template load<on_chip>(right[i], tape, inputs, first, i);
      }
#pragma unroll
      for (int i = 0; i < kBatch; ++i) add_group(left[i], right[i], first + i < bias_groups);
    }
  }

  BIRITZ_DEVICE void add_group(const HalfTile (&left)[rows], const HalfTile (&right)[columns],
                               bool with_biases) {
    const unsigned bias_input = with_biases ? HalfPair::of(1).word : 0;
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const unsigned features[2] = {left[row].upper.word, left[row].lower.word};
      mma_k8(biases_[row].numbers, features, bias_input);
#pragma unroll
      for (int column = 0; column < columns; ++column) {
        mma_k8(weights_[row][column][0].numbers, features, right[column].upper.word);
        mma_k8(weights_[row][column][1].numbers, features, right[column].lower.word);
      }
    }
  }

  GradientLayout layout_;
  PatchSide<rows> rows_;
  PatchSide<columns> columns_;
  Sums weights_[rows][columns][2];
  Sums biases_[rows];
};

}  // namespace biritz::cuda
