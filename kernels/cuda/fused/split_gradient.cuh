// The weight gradients of networks too large for one block to sum: a warp takes one patch of one
// matrix through one slice of the tapes. The warps of a slice run side by side and share its tiles
// through the caches.
#pragma once

#include "kernels/cuda/fused/routine.cuh"

namespace biritz::cuda {

/// Counts `patch` down through the phases. Returns true once it was one of this phase's.
template <class Routine, int index>
BIRITZ_DEVICE bool sum_patch(const StepArguments& arguments, const StageArguments& stage, int slice,
                             int& patch) {
  if constexpr (Routine::kPhases[index].operation.rule == Rule::weight_gradient) {
    using Gradient = WeightGradient<Routine, index>;
    if (patch < Gradient::kPatches) {
      const TermArguments& term = arguments.terms[stage.term];
      Gradient gradient(patch);
      // From the last tapes back, as those were written last and may still be in L2.
#pragma unroll 1
      for (int block = term.blocks - 1 - slice; block >= 0; block -= term.slices) {
        gradient.add_block(tape_of<Routine>(stage, block));
      }
      const long long partial = term.first_slice + slice;
      PartialWriter<FloatPair> writer(arguments.partials, partial * Routine::kSlots + stage.first_slot,
                                      arguments.loss.add);
      gradient.write(writer);
      if (writer.overflowed()) {
        ScaleControl& scales = *arguments.scales;
 atomic_max(&scales.observations[scales.next.parity][stage.network + Gradient::kNetwork].overflow, 1);
      }
      return true;
    }
    patch -= Gradient::kPatches;
  }
  return false;
}

template <class Routine, int... indices>
BIRITZ_DEVICE void sum_if_chosen(const StepArguments& arguments, const StageArguments& stage,
                                 int block, int warp, Indices<indices...> /*phases*/) {
  if constexpr (Routine::kPatches > 0) {
    if (stage.routine != Routine::kIndex) return;
    constexpr int kBlocksPerSlice = divide_up(Routine::kPatches, kSplitWarps);
    int patch = block % kBlocksPerSlice * kSplitWarps + warp;
    (sum_patch<Routine, indices>(arguments, stage, block / kBlocksPerSlice, patch) || ...);
  }
}

template <class... Routines>
BIRITZ_DEVICE void sum_weight_gradients(const StepArguments& arguments) {
  const int warp = warp_index();
  int stage = 0;
  while (block_index() >= arguments.stages[stage].end_split_block) ++stage;
  const int block = block_index() - (stage > 0 ? arguments.stages[stage - 1].end_split_block : 0);
  wait_for_previous_kernel();
  (sum_if_chosen<Routines>(arguments, arguments.stages[stage], block, warp, typename Routines::Phases()), ...);
}

}  // namespace biritz::cuda
