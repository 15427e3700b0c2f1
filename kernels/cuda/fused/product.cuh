// A layer's product on the tensor cores: 16 features (the weights, as A) × 8 points (as B).
//
// A warp needs only the weights of its own features, so they come from L2 straight into its
// registers and take no shared memory. Their latency hides in a ring of fragments, which is filled
// for the next product before the rule and the barrier of this one.
#pragma once

#include "kernels/cuda/fused/tile.cuh"

namespace biritz::cuda {

struct alignas(16) Fragment {
  unsigned words[4];
};

template <int size>
struct WeightRing {
  Fragment fragments[size];
  FloatPair biases;  ///< Of the upper and the lower feature.
};

template <class Routine, int index>
class LayerProduct {
  static constexpr int kTiles = Routine::kPhases[index].tiles;
  static constexpr int kDepth = Routine::kPhases[index].depth;
  static constexpr int kStreams = Routine::kPhases[index].operation.streams.count;
  static constexpr int kJobGroups = Routine::kPhases[index].job_groups;
  static constexpr int kTeams = Routine::kGroups / kJobGroups;
  static constexpr int kOperand = Routine::kPhases[index].arrays[Role::operand].shared;
  static constexpr int kOperandLow = Routine::kPhases[index].arrays[Role::operand].low;
  static constexpr int kBiases = Routine::kPhases[index].biases;
  static constexpr int kParts = Routine::kPhases[index].split_weights ? 2 : 1;
  static constexpr int kAhead = Routine::kRingSize / kParts;
  static constexpr Plane kPlane = Routine::kPhases[index].operation.product == Product::forward
                                      ? Plane::forward
                                      : Plane::backward;
  static constexpr int kFirstSlot =
      static_cast<int>(kPlane) * Routine::kSlots + Routine::kPhases[index].weights;
  using Ring = WeightRing<Routine::kRingSize>;

 public:
  static constexpr int kJobs = kTiles * kTeams;

  /// Where a job starts. Neighbouring warps have the same weights, and share them through L1.
  static BIRITZ_DEVICE TilePosition position_of(unsigned job) {
    return {job / kTeams, job % kTeams * kJobGroups};
  }

  /// Starts loading a job's first weights. Without such a job, all lanes load the same few bytes:
  /// a load under a condition would keep the ring's old contents alive, and spill registers.
  static BIRITZ_DEVICE void prefetch(Ring& ring, WorkingWeights weights, unsigned job) {
    const bool exists = job < kJobs;
    const Fragment* const row = fragments(weights) + (exists ? row_of(job) : 0);
#pragma unroll
    for (int k = 0; k < kAhead && k < kDepth; ++k) load(ring, k, row + k * kWarpSize);
    if constexpr (kPlane == Plane::forward) {
      const unsigned pair = position_of(job).tile * (kTileFeatures / 2) + upper_feature();
      ring.biases = reinterpret_cast<const FloatPair*>(weights.biases + kBiases)[exists ? pair : 0];
    }
  }

  /// The ring must hold the job's first weights.
  static BIRITZ_DEVICE void multiply(Sums (&sums)[kJobGroups][kStreams], Ring& ring,
                                     WorkingWeights weights, unsigned job) {
    const Fragment* row = fragments(weights) + row_of(job);
    const char* operand = shared_memory() + (position_of(job).group * kDepth * kTileBytes +
                                             lane() % kTileFeatures * 2 * kGroupPoints);
    // Only the small products on chip, which wait on latency, repay the code and the time to
    // compile it that unrolling costs.
    constexpr int kRounds = divide_up(kDepth, kAhead);
    constexpr int kUnroll = Routine::kTapeBytes == 0 && kDepth <= 8 ? kRounds : 1;
#pragma unroll kUnroll
    for (int left = kDepth; left > 0; left -= kAhead) {
#pragma unroll
      for (int k = 0; k < kAhead; ++k) {
        if (k >= kDepth % kAhead && left < kAhead) break;
        add_step(sums, ring.fragments + k * kParts, operand + k * kTileBytes);
        if (k + kAhead < left) load(ring, k, row + (k + kAhead) * kWarpSize);
      }
      row += kAhead * kWarpSize;
      operand += kAhead * kTileBytes;
    }
  }

 private:
  static BIRITZ_DEVICE const Fragment* fragments(WorkingWeights weights) {
    return reinterpret_cast<const Fragment*>(weights.planes + kFirstSlot);
  }

  /// The lane's share of the job's first fragment.
  static BIRITZ_DEVICE unsigned row_of(unsigned job) {
    return position_of(job).tile * kDepth * kWarpSize + lane();
  }

  static BIRITZ_DEVICE void load(Ring& ring, int place, const Fragment* high) {
    constexpr int kToLow = Routine::kSlots / kFragmentSlots * kWarpSize;
#pragma unroll
    for (int part = 0; part < kParts; ++part) {
      ring.fragments[place * kParts + part] = high[part * kToLow];
    }
  }

  /// With both factors split, only low × low is left out: about 22 bits remain.
  static BIRITZ_DEVICE void add_step(Sums (&sums)[kJobGroups][kStreams], const Fragment* weights,
                                     const char* rows) {
#pragma unroll
    for (int group = 0; group < kJobGroups; ++group) {
#pragma unroll
      for (int stream = 0; stream < kStreams; ++stream) {
        const int column = (stream * Routine::kGroups + group) * kDepth * kTileBytes;
        unsigned operand[2];
        load_transposed(operand, rows + kOperand + column);
        mma_k16(sums[group][stream].numbers, weights[0].words, operand);
        if constexpr (kParts == 2) mma_k16(sums[group][stream].numbers, weights[1].words, operand);
        if constexpr (kOperandLow >= 0) {
          load_transposed(operand, rows + kOperandLow + column);
          mma_k16(sums[group][stream].numbers, weights[0].words, operand);
        }
      }
    }
  }
};

}  // namespace biritz::cuda
