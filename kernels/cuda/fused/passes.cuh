// A block takes a few dozen points of one term through all its phases: every pass of every network,
// the seeds and the loss. No block waits for another.
#pragma once

#include "kernels/cuda/fused/product.cuh"
#include "kernels/cuda/fused/site.cuh"
#include "kernels/cuda/fused/weight_gradient.cuh"
#include "kernels/cuda/table.cuh"

namespace biritz::cuda {

template <int... values>
struct Indices {};

template <class Term>
BIRITZ_DEVICE char* tape_of(const TermArguments& term, int block) {
  return term.tape + static_cast<long long>(block) * Term::kTapeBytes;
}

template <class Term>
class Passes {
  static constexpr int kPoints = Term::kGroups * kGroupPoints;

 public:
  BIRITZ_DEVICE Passes(const StepArguments& arguments, const TermArguments& term)
      : arguments_(arguments), term_(term) {}

  template <int... indices>
  BIRITZ_DEVICE void run(Indices<indices...> /*phases*/) {
    prefetch_from<0>();
    load_samples();
    (run_phase<indices>(), ...);
  }

 private:
  BIRITZ_DEVICE int block() const { return block_index() - term_.first_block; }
  static BIRITZ_DEVICE float* table() {
    return reinterpret_cast<float*>(shared_memory() + Term::kTable);
  }
  BIRITZ_DEVICE Observation& observation(int network) const {
    return arguments_.scales->observations[arguments_.scales->next.parity][network];
  }

  BIRITZ_DEVICE void load_samples() const {
    // The number of steps is a power of two.
    const int slot = static_cast<int>(arguments_.clock->next) & (term_.samples.steps - 1);
    for (int i = thread_index(); i < term_.samples.rows * kPoints; i += kPassThreads) {
      table()[i] =
          read_sample<float>(term_.samples, slot, i / kPoints, block() * kPoints + i % kPoints);
    }
  }

  /// For the first product at or after this phase.
  template <int index>
  BIRITZ_DEVICE void prefetch_from() {
    if constexpr (index < Term::kPhaseCount) {
      if constexpr (Term::kPhases[index].operation.product == Product::none) {
        prefetch_from<index + 1>();
      } else {
        LayerProduct<Term, index>::prefetch(ring_, arguments_.weights.planes, warp());
      }
    }
  }

  template <int index>
  BIRITZ_DEVICE void run_phase() {
    constexpr Operation kOperation = Term::kPhases[index].operation;
    if constexpr (Term::kPhases[index].barrier) sync_block();
    if constexpr (kOperation.rule == Rule::seeds_program) {
      run_seeds<decltype(Term::seeds(Indices<kOperation.stage>()))>(kOperation.first_row);
    } else if constexpr (kOperation.rule == Rule::integrand_program) {
      run_integrand();
    } else if constexpr (kOperation.rule == Rule::weight_gradient) {
      if constexpr (Term::kTapeBytes == 0) run_weight_gradient<index>();
    } else if constexpr (kOperation.product == Product::none) {
      run_rule<index>();
    } else {
      run_layer<index>();
    }
  }

  template <class Seeds>
  BIRITZ_DEVICE void run_seeds(int first_row) const {
    const int point = thread_index();
    if (point >= kPoints) return;
    const double weight = point_weight(term_.samples, block() * kPoints + point);
    write_seeds<Seeds>(table() + point, kPoints, first_row, static_cast<float>(weight));
  }

  /// The last warp does this, beside the seeds of the first.
  BIRITZ_DEVICE void run_integrand() const {
    if (warp() != kPassWarps - 1) return;
#pragma unroll 1
    for (int first = 0; first < kPoints; first += kWarpSize) {
      const int point = first + lane();
      const bool real = point < kPoints;
      const double weight = real ? point_weight(term_.samples, block() * kPoints + point) : 0;
      add_to_loss<typename Term::Integrand>(table() + (real ? point : 0), kPoints, weight,
                                            arguments_.loss,
                                            block_index() * kLossSumsPerBlock + first / kWarpSize);
    }
  }

  /// Dealt from the last warp down, since the first ones have the product of the same interval.
  template <int index>
  BIRITZ_DEVICE void run_weight_gradient() const {
    using Gradient = WeightGradient<Term, index>;
    auto* const partials = static_cast<HalfPartials::Number*>(arguments_.partials);
    PartialWriter<HalfPartials> writer(partials + block_index() * Term::kSlots, false);
#pragma unroll 1
    for (int patch = kPassWarps - 1 - warp(); patch < Gradient::kPatches; patch += kPassWarps) {
      Gradient gradient(patch);
      gradient.add_block(nullptr);
      gradient.write(writer);
    }
    if (writer.overflowed()) atomic_max(&observation(Gradient::kNetwork).overflow, 1);
  }

  template <int index>
  BIRITZ_DEVICE void run_rule() const {
    constexpr Operation kOperation = Term::kPhases[index].operation;
    constexpr int kTiles = Term::kPhases[index].tiles;
#pragma unroll 1
    for (int job = warp(); job < kTiles * Term::kGroups; job += kPassWarps) {
      FusedSite<Term, index> site;
      site.point_at(tape_of<Term>(term_, block()), {job % kTiles, job / kTiles});
      if constexpr (kOperation.rule == Rule::seed) {
        site.loss_scale = power_of_two(arguments_.scales->next.networks[kOperation.network].scale);
      }
      apply_rule<kOperation.rule>(site);
      if constexpr (kOperation.rule == Rule::seed) {
        const unsigned largest = warp_max(site.largest_seed);
        if (lane() == 0) atomic_max(&observation(kOperation.network).largest_seed, largest);
      }
    }
  }

  template <int index>
  BIRITZ_DEVICE void run_layer() {
    constexpr int kJobs = LayerProduct<Term, index>::kJobs;
    if (warp() >= kJobs) return prefetch_from<index + 1>();
    int job = warp();
#pragma unroll 1
    do {
      run_job<index>(job);
      job += kPassWarps;
    } while (kJobs > kPassWarps && job < kJobs);
  }

  template <int index>
  BIRITZ_DEVICE void run_job(int job) {
    using Layer = LayerProduct<Term, index>;
    constexpr Operation kOperation = Term::kPhases[index].operation;
    constexpr int kTiles = Term::kPhases[index].tiles;
    constexpr int kJobGroups = Term::kPhases[index].job_groups;
    constexpr int kStreams = kOperation.streams.count;
    // Loads from the tape hide behind the product where the registers allow it.
    constexpr bool kFetchEarly = kJobGroups * kStreams <= 5;

    FusedSite<Term, index> sites[kJobGroups];
#pragma unroll
    for (int i = 0; i < kJobGroups; ++i) {
      sites[i].point_at(tape_of<Term>(term_, block()), {job % kTiles, job / kTiles * kJobGroups + i});
      if (kFetchEarly) sites[i].fetch();
    }
    const FloatTile biases = load_biases<index>(job % kTiles);
    Sums sums[kJobGroups][kStreams];
    Layer::multiply(sums, ring_, arguments_.weights.planes, job);

#pragma unroll
    for (int i = 0; i < kJobGroups; ++i) {
#pragma unroll
      for (int stream = 0; stream < kStreams; ++stream) {
        sites[i].set_product(stream, sums[i][stream].tile());
      }
      if (!kFetchEarly) sites[i].fetch();
    }
    if (Layer::kJobs > kPassWarps && job + kPassWarps < Layer::kJobs) {
      Layer::prefetch(ring_, arguments_.weights.planes, job + kPassWarps);
    } else {
      prefetch_from<index + 1>();
    }
#pragma unroll
    for (int i = 0; i < kJobGroups; ++i) {
      sites[i].biases = biases;
      apply_rule<kOperation.rule>(sites[i]);
    }
  }

  template <int index>
  BIRITZ_DEVICE FloatTile load_biases(int tile) const {
    constexpr int kFirst = Term::kPhases[index].biases;
    const float* const upper =
        arguments_.weights.biases + kFirst + tile * kTileFeatures + upper_feature();
    if constexpr (Term::kPhases[index].operation.product == Product::backward) return {};
    return {FloatPair::of(upper[0]), FloatPair::of(upper[kTileFeatures / 2])};
  }

  const StepArguments& arguments_;
  const TermArguments& term_;
  WeightRing<Term::kRingSize> ring_;
};

/// Returns false if this block belongs to a later term.
template <class Term>
BIRITZ_DEVICE bool run_term(const StepArguments& arguments) {
  const TermArguments& term = arguments.terms[Term::kIndex];
  if (block_index() >= term.first_block + term.blocks) return false;
  Passes<Term>(arguments, term).run(typename Term::Phases());
  return true;
}

template <class... Terms>
BIRITZ_DEVICE void run_passes(const StepArguments& arguments) {
  wait_for_previous_kernel();
  if (block_index() == 0 && thread_index() == kPassThreads - 1) {
    arguments.clock->running = arguments.clock->next;
    arguments.scales->running = arguments.scales->next;
  }
  (run_term<Terms>(arguments) || ...);
}

}  // namespace biritz::cuda
