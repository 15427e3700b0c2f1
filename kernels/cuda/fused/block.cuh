// What a block of the `passes` kernel keeps of the step, in any design.
//
// `Design` is generated. `kTable` and `kScales` say where the table and the scales lie in shared
// memory.
#pragma once

#include "kernels/cuda/fused/partial.cuh"
#include "kernels/cuda/table.cuh"

namespace biritz::cuda {

template <class Design>
BIRITZ_DEVICE float* table() {
  return reinterpret_cast<float*>(shared_memory() + Design::kTable);
}

/// A block's copy of the scales, which spares the cotangent phases a trip to L2.
template <class Design>
BIRITZ_DEVICE ScaleState& shared_scales() {
  return *reinterpret_cast<ScaleState*>(shared_memory() + Design::kScales);
}

/// One thread of each block calls this, before a barrier.
template <class Design>
BIRITZ_DEVICE void begin_step(const StepArguments& arguments) {
  const ScaleState scales = arguments.scales->next;
  shared_scales<Design>() = scales;
  if (block_index() == 0) {
    arguments.clock->running = arguments.clock->next;
    arguments.scales->running = scales;
  }
}

template <class Design>
BIRITZ_DEVICE Observation& observation_of(const StepArguments& arguments, int network) {
  return arguments.scales->observations[shared_scales<Design>().parity][network];
}

/// The number of steps is a power of two.
BIRITZ_DEVICE int slot_of_step(const Samples& samples, long long step) {
  return static_cast<int>(step) & (samples.steps - 1);
}

/// Where a stage's weight gradients go on chip.
template <class Design>
BIRITZ_DEVICE PartialWriter<HalfPair> partial_of(const StepArguments& arguments, int block,
                                                 const StageArguments& stage) {
  return {arguments.partials, static_cast<long long>(block) * Design::kSlots + stage.first_slot,
          false};
}

}  // namespace biritz::cuda
