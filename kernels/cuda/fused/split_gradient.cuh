// The weight gradients of networks too large for one block to sum. The warps of a slice of the
// tapes run side by side, and share its tiles through the caches. One compilation serves every
// shape.
#pragma once

#include "kernels/cuda/fused/weight_gradient.cuh"

namespace biritz::cuda {

BIRITZ_KERNEL(biritz_fused_weight_gradients, kSplitThreads, SplitArguments) {
  const int index = block_index() * kSplitWarps + warp_index();
  if (index >= arguments.job_count) return wait_for_previous_kernel();
  const SplitJob job = arguments.jobs[index];
  wait_for_previous_kernel();

  WeightGradient<kSplitPatch, kSplitPatch, false> gradient(job.layout, job.patch);
  // From the last tapes back, as those were written last and may still be in L2.
#pragma unroll 1
  for (long long tape = job.last_tape; tape >= 0; tape -= job.slices) {
    gradient.add_block(job.tapes + tape * job.tape_bytes);
  }
  PartialWriter<FloatPair> writer(arguments.partials, job.first_slot, arguments.add);
  gradient.write(writer);
  ScaleControl& scales = *arguments.scales;
  if (writer.overflowed())
    atomic_max(&scales.observations[scales.next.parity][job.network].overflow, 1);
}

}  // namespace biritz::cuda
