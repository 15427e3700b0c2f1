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
};

template <class Term, int index>
class LayerProduct {
  static constexpr int kTiles = Term::kPhases[index].tiles;
  static constexpr int kDepth = Term::kPhases[index].depth;
  static constexpr int kStreams = Term::kPhases[index].operation.streams.count;
  static constexpr int kJobGroups = Term::kPhases[index].job_groups;
  static constexpr int kOperand = Term::kPhases[index].arrays[Role::operand].shared;
  static constexpr int kOperandLow = Term::kPhases[index].arrays[Role::operand].low;
  static constexpr int kParts = Term::kPhases[index].split_weights ? 2 : 1;
  static constexpr int kAhead = Term::kRingSize / kParts;
  static constexpr Plane kPlane =
      Term::kPhases[index].operation.product == Product::forward ? Plane::forward : Plane::backward;
  static constexpr int kFirstSlot =
      static_cast<int>(kPlane) * Term::kSlots + Term::kPhases[index].weights;
  using Ring = WeightRing<Term::kRingSize>;

 public:
  static constexpr int kJobs = kTiles * (Term::kGroups / kJobGroups);

  /// Starts loading a job's first weights, if there is such a job.
  static BIRITZ_DEVICE void prefetch(Ring& ring, const unsigned short* planes, int job) {
    if (job >= kJobs) return;
#pragma unroll
    for (int k = 0; k < kAhead && k < kDepth; ++k) load(ring, k, planes, job % kTiles, k);
  }

  /// The ring must hold the job's first weights.
  static BIRITZ_DEVICE void multiply(Sums (&sums)[kJobGroups][kStreams], Ring& ring,
                                     const unsigned short* planes, int job) {
    const int first_group = job / kTiles * kJobGroups;
    // Long products stay rolled, which bounds the code and the time to compile it.
    constexpr int kUnroll = kDepth * kJobGroups * kStreams <= 64 ? divide_up(kDepth, kAhead) : 1;
#pragma unroll kUnroll
    for (int first = 0; first < kDepth; first += kAhead) {
#pragma unroll
      for (int place = 0; place < kAhead; ++place) {
        const int k = first + place;
        if (k >= kDepth) break;
        add_step(sums, ring.fragments + place * kParts, (first_group * kDepth + k) * kTileBytes);
        if (k + kAhead < kDepth) load(ring, place, planes, job % kTiles, k + kAhead);
      }
    }
  }

 private:
  static BIRITZ_DEVICE void load(Ring& ring, int place, const unsigned short* planes, int tile,
                                 int k) {
#pragma unroll
    for (int part = 0; part < kParts; ++part) {
      const int slot = kFirstSlot + part * Term::kSlots + (tile * kDepth + k) * kFragmentSlots;
      ring.fragments[place * kParts + part] =
          reinterpret_cast<const Fragment*>(planes + slot)[lane()];
    }
  }

  /// With both factors split, only low × low is left out: about 22 bits remain.
  static BIRITZ_DEVICE void add_step(Sums (&sums)[kJobGroups][kStreams], const Fragment* weights,
                                     int offset) {
    const char* const rows = shared_memory() + offset + lane() % kTileFeatures * 2 * kGroupPoints;
#pragma unroll
    for (int group = 0; group < kJobGroups; ++group) {
#pragma unroll
      for (int stream = 0; stream < kStreams; ++stream) {
        const int column = (stream * Term::kGroups + group) * kDepth * kTileBytes;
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
