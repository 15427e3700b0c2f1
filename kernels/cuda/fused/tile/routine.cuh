// A block's way through the phases of one stage.
#pragma once

#include "kernels/cuda/fused/tile/factors.cuh"
#include "kernels/cuda/fused/tile/product.cuh"
#include "kernels/cuda/fused/tile/site.cuh"

namespace biritz::cuda {

template <class Routine>
class BlockRunner {
  static constexpr int kPoints = Routine::kPoints;

 public:
  BIRITZ_DEVICE BlockRunner(const StepArguments& arguments, int stage)
      : arguments_(arguments),
        stage_index_(stage),
        stage_(arguments.stages[stage]),
        block_(block_index() - arguments.terms[stage_.term].first_block),
        tape_(stage_.tapes + static_cast<long long>(block_) * Routine::kTapeBytes),
        warp_(warp_index()),
        weights_{arguments.weights.planes + stage_.first_slot,
                 arguments.weights.biases + stage_.first_slot} {}

  template <int... indices>
  BIRITZ_DEVICE void run(Indices<indices...> /*phases*/) {
    prefetch_from<0>();
    (run_phase<indices>(), ...);
  }

 private:
  /// For the first product at or after this phase.
  template <int index>
  BIRITZ_DEVICE void prefetch_from() {
    if constexpr (index < Routine::kPhaseCount) {
      if constexpr (Routine::kPhases[index].operation.product == Product::none) {
        prefetch_from<index + 1>();
      } else {
        LayerProduct<Routine, index>::prefetch(ring_, weights_, warp_);
      }
    }
  }

  template <int index>
  BIRITZ_DEVICE void run_phase() {
    constexpr Operation kOperation = Routine::kPhases[index].operation;
    if constexpr (Routine::kPhases[index].barrier) sync_block();
    if constexpr (kOperation.rule == Rule::cotangents_program) {
      run_cotangents();
    } else if constexpr (kOperation.rule == Rule::weight_gradient) {
      if constexpr (Routine::kTapeBytes == 0) run_weight_gradient<index>();
    } else if constexpr (kOperation.product == Product::none) {
      run_rule<index>();
    } else {
      run_layer<index>();
    }
  }

  BIRITZ_DEVICE void run_cotangents() const {
    const int point = thread_index();
    if (point >= kPoints) return;
    const double weight =
        point_weight(arguments_.terms[stage_.term].samples, block_ * kPoints + point);
    write_cotangents(typename Routine::Cotangents{stage_index_}, table<Routine>() + point, kPoints,
                     stage_.cotangent_row, static_cast<float>(weight));
  }

  /// Dealt from the last warp down, since the first ones have the product of the same interval.
  template <int index>
  BIRITZ_DEVICE void run_weight_gradient() const {
    constexpr int kPatches = Routine::kPhases[index].patch.count_in(Routine::kPhases[index].matrix);
    for_each_job<kPatches>(kPassWarps - 1 - warp_, [&](unsigned patch) BIRITZ_INLINED {
      constexpr Operation kOperation = Routine::kPhases[index].operation;
      constexpr MatrixLayout kMatrix = Routine::kPhases[index].matrix;
      constexpr Patch kPatch = Routine::kPhases[index].patch;
      constexpr GradientFactors kFactors = Routine::kPhases[index].factors(Routine::kGroups);
      PatchGradient<SharedReader, kPatch.rows, kPatch.columns> gradient(kMatrix, patch);
      gradient.add_block(kFactors, nullptr);
      auto writer = partial_of<Routine>(arguments_, block_index(), stage_);
      gradient.write(writer, kOperation.fourier);
      writer.report(observation_of<Routine>(arguments_, stage_.network + kOperation.network));
    });
  }

  template <int index>
  BIRITZ_DEVICE void run_rule() const {
    constexpr Rule kRule = Routine::kPhases[index].operation.rule;
    constexpr int kNetwork = Routine::kPhases[index].operation.network;
    constexpr unsigned kTiles = Routine::kPhases[index].matrix.tiles;
    // Two such phases often share an interval, so they take turns at the two ends of the block.
    const unsigned first = index % 2 == 0 ? warp_ : kPassWarps - 1 - warp_;
    for_each_job<kTiles * Routine::kGroups>(first, [&](unsigned job) BIRITZ_INLINED {
      TileSite<Routine, index> site;
      site.point_at(tape_, {job % kTiles, job / kTiles});
      site.row_origin = kRule == Rule::cotangent ? stage_.cotangent_row : 0;
      const int network = stage_.network + kNetwork;
      if constexpr (kRule == Rule::cotangent) {
        site.scale_cotangent = CotangentScaler(shared_scales<Routine>().networks[network]);
      }
      apply_rule<kRule>(site);
      if constexpr (kRule == Rule::cotangent) {
        site.scale_cotangent.report(observation_of<Routine>(arguments_, network));
      }
    });
  }

  template <int index>
  BIRITZ_DEVICE void run_layer() {
    constexpr int kJobs = LayerProduct<Routine, index>::kJobs;
    if (warp_ >= kJobs) return prefetch_from<index + 1>();
    for_each_job<kJobs>(warp_, [&](unsigned job) BIRITZ_INLINED { run_job<index>(job); });
  }

  template <int index>
  BIRITZ_DEVICE void run_job(unsigned job) {
    using Layer = LayerProduct<Routine, index>;
    constexpr Operation kOperation = Routine::kPhases[index].operation;
    constexpr int kJobGroups = Routine::kPhases[index].job_groups;
    constexpr int kStreams = kOperation.streams.count;
    // Loads from the tape hide behind the product where the registers allow it.
    constexpr bool kFetchEarly = kJobGroups * kStreams <= 5;

    const TilePosition first = Layer::position_of(job);
    TileSite<Routine, index> sites[kJobGroups];
#pragma unroll
    for (int i = 0; i < kJobGroups; ++i) {
      sites[i].point_at(tape_, first, i);
      if constexpr (kFetchEarly) sites[i].fetch();
    }
    const FloatTile biases{FloatPair::of(ring_.biases.first), FloatPair::of(ring_.biases.second)};
    Sums sums[kJobGroups][kStreams];
    Layer::multiply(sums, ring_, weights_, job);

#pragma unroll
    for (int i = 0; i < kJobGroups; ++i) {
#pragma unroll
      for (int stream = 0; stream < kStreams; ++stream) {
        sites[i].set_product(stream, sums[i][stream].tile());
      }
      if constexpr (!kFetchEarly) sites[i].fetch();
    }
    if (Layer::kJobs > kPassWarps && job + kPassWarps < Layer::kJobs) {
      Layer::prefetch(ring_, weights_, job + kPassWarps);
    } else {
      prefetch_from<index + 1>();
    }
#pragma unroll
    for (int i = 0; i < kJobGroups; ++i) {
      sites[i].row_origin = stage_.jet_row;
      sites[i].biases = biases;
      apply_rule<kOperation.rule>(sites[i]);
    }
  }

  template <int count, class Job>
  static BIRITZ_DEVICE void for_each_job(unsigned first, Job run_one) {
    if constexpr (count <= kPassWarps) {
      if (first < count) run_one(first);
    } else {
#pragma unroll 1
      for (unsigned job = first; job < count; job += kPassWarps) run_one(job);
    }
  }

  const StepArguments& arguments_;
  int stage_index_;
  const StageArguments& stage_;
  int block_;  ///< Within its term.
  char* tape_;
  unsigned warp_;
  WorkingWeights weights_;
  WeightRing<Routine::kRingSize> ring_;
};

}  // namespace biritz::cuda
