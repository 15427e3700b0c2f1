// The weight gradients of networks too large for one block to sum: a warp takes one patch of one
// matrix through one slice of the tapes. The warps of a slice run side by side and share its tiles
// through the caches.
#pragma once

#include "kernels/cuda/fused/passes.cuh"

namespace biritz::cuda {

/// Counts `patch` down through the phases. Returns true once it was one of this phase's.
template <class Term, int index>
BIRITZ_DEVICE bool sum_patch(const StepArguments& arguments, int slice, int& patch) {
  if constexpr (Term::kPhases[index].operation.rule == Rule::weight_gradient) {
    using Gradient = WeightGradient<Term, index>;
    if (patch >= Gradient::kPatches) {
      patch -= Gradient::kPatches;
      return false;
    }
    const TermArguments& term = arguments.terms[Term::kIndex];
    Gradient gradient(patch);
    // From the last tapes back, as those were written last and may still be in L2.
#pragma unroll 1
    for (int block = term.blocks - 1 - slice; block >= 0; block -= term.slices) {
      gradient.add_block(tape_of<Term>(term, block));
    }
    const long long first = static_cast<long long>(term.first_slice + slice) * Term::kSlots;
    PartialWriter<FloatPartials> writer(static_cast<float*>(arguments.partials) + first,
                                        arguments.loss.add);
    gradient.write(writer);
    if (writer.overflowed()) {
      ScaleControl& scales = *arguments.scales;
      atomic_max(&scales.observations[scales.next.parity][Gradient::kNetwork].overflow, 1);
    }
    return true;
  } else {
    return false;
  }
}

template <class Term, int... indices>
BIRITZ_DEVICE bool sum_term(const StepArguments& arguments, Indices<indices...> /*phases*/) {
  if constexpr (Term::kPatches > 0) {
    constexpr int kBlocksPerSlice = divide_up(Term::kPatches, kSplitWarps);
    const TermArguments& term = arguments.terms[Term::kIndex];
    const int block = block_index() - term.first_split_block;
    if (block < term.slices * kBlocksPerSlice) {
      int patch = block % kBlocksPerSlice * kSplitWarps + warp();
      (sum_patch<Term, indices>(arguments, block / kBlocksPerSlice, patch) || ...);
      return true;
    }
  }
  return false;
}

template <class... Terms>
BIRITZ_DEVICE void sum_weight_gradients(const StepArguments& arguments) {
  wait_for_previous_kernel();
  (sum_term<Terms>(arguments, typename Terms::Phases()) || ...);
}

}  // namespace biritz::cuda
