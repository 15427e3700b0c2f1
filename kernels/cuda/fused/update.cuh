// The end of a fused step: the partials' sum, the loss scales, Adam and the new working copy.
#pragma once

#include "kernels/cuda/adam.cuh"
#include "kernels/cuda/fused/partial.cuh"
#include "kernels/cuda/program.cuh"

namespace biritz::cuda {

/// Writes a parameter to every place of the working copy that holds it.
BIRITZ_DEVICE void publish(WorkingWeights weights, int slot_count, int index, Slot slot,
                           float parameter) {
  const float value = parameter * slot.gain;
  const FloatTile high = convert<FloatTile>(HalfTile::of(value));
  const unsigned parts = pack_halves(value, value - high.upper.first);
  const auto write = [&](Plane plane, int place, unsigned half) {
    weights.planes[static_cast<int>(plane) * slot_count + place] =
        static_cast<unsigned short>(half);
  };
  for (int feature = 0; feature <= (slot.fourier ? 8 : 0); feature += 8) {
    if (slot.backward < 0) {
      weights.biases[index + bias_slot(feature)] = value;
    } else {
      write(Plane::forward, index + fragment_slot(feature, 0), parts);
      write(Plane::forward_low, index + fragment_slot(feature, 0), parts >> 16U);
      write(Plane::backward, slot.backward + fragment_slot(0, feature), parts);
    }
  }
}

template <int slot_count>
BIRITZ_DEVICE void publish_all(const UpdateArguments& arguments) {
  const int index = block_index() * kFragmentSlots + thread_index();
  const Slot slot = arguments.slots[index];
  if (slot.parameter < 0) return;
  const auto* const parameters = static_cast<const float*>(arguments.optimizer.parameters);
  publish(arguments.weights, slot_count, index, slot, parameters[slot.parameter]);
}

/// Leaves each warp's sum of its share of the partials in shared memory.
template <class Pair, int slot_count>
BIRITZ_DEVICE void sum_partials(const UpdateArguments& arguments) {
  const int warp = warp_index();
  using Slots = LaneSlots<Pair>;
  constexpr long long kStride = slot_count / kFragmentSlots * kWarpSize;
  // All loads of a batch are in flight together.
  constexpr int kBatch = 128 / sizeof(Slots);
  const Slots* const mine =
      static_cast<const Slots*>(arguments.partials) + block_index() * kWarpSize + lane();
  LaneSlots<FloatPair> sum{};
#pragma unroll 1
  for (int first = warp; first < arguments.partial_count; first += kBatch * kUpdateWarps) {
    Slots batch[kBatch] = {};
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      const int partial = first + i * kUpdateWarps;
      if (partial < arguments.partial_count) batch[i] = mine[partial * kStride];
    }
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      sum.halves[0] = sum.halves[0] + convert<FloatTile>(batch[i].halves[0]);
      sum.halves[1] = sum.halves[1] + convert<FloatTile>(batch[i].halves[1]);
    }
  }
  reinterpret_cast<LaneSlots<FloatPair>*>(shared_memory())[thread_index()] = sum;
}

/// Of this thread's slot, once the block has met after `sum_partials`.
BIRITZ_DEVICE float total_of_warps() {
  const auto* const sums = reinterpret_cast<const float*>(shared_memory()) + thread_index();
  float total = 0;
#pragma unroll
  for (int i = 0; i < kUpdateWarps; ++i) total += sums[i * kFragmentSlots];
  return total;
}

/// Every thread comes to the same verdict from the same observations. The one that `records`
/// prepares the next step, or the next try of this one.
template <int network_count>
BIRITZ_DEVICE Verdict judge_step(const UpdateArguments& arguments, bool records) {
  ScaleControl& control = *arguments.scales;
  const long long step = arguments.clock->running;
  const int parity = control.running.parity;
  Verdict verdict = Verdict::accept;
#pragma unroll
  for (int network = 0; network < network_count; ++network) {
    const Observation seen[2] = {control.observations[0][network],
                                 control.observations[1][network]};
    // One of the two is clear, or is being cleared; loading both spares a dependent load.
    const Judgement judgement =
        judge(control.running.networks[network], parity == 0 ? seen[0] : seen[1], step);
    if (judgement.verdict > verdict) verdict = judgement.verdict;
    if (records) {
      control.next.networks[network] = judgement.next;
      control.observations[1 - parity][network] = {};
    }
  }
  if (records) {
    control.next.parity = 1 - parity;
    arguments.clock->next = verdict == Verdict::repeat ? step : step + 1;
  }
  return verdict;
}

template <class Pair, int slot_count, int network_count>
BIRITZ_DEVICE void update(const UpdateArguments& arguments) {
  const AdamArrays& optimizer = arguments.optimizer;
  const int index = block_index() * kFragmentSlots + thread_index();
  const Slot slot = thread_index() < kFragmentSlots ? arguments.slots[index] : Slot{};
  let_next_kernel_start();
  wait_for_previous_kernel();

  AdamState<float> state;
  if (slot.parameter >= 0) state.load(optimizer, slot.parameter);
  const long long step = arguments.clock->running;
  const int scale = arguments.scales->running.networks[slot.network].scale;
  sum_partials<Pair, slot_count>(arguments);
  // The number of rates is a power of two.
  const double rate = optimizer.rates[step & (optimizer.rate_count - 1)];
  const Verdict verdict =
      judge_step<network_count>(arguments, block_index() == 0 && thread_index() == 0);
  sync_block();
  if (slot.parameter < 0 || verdict == Verdict::repeat) return;

  float gradient = verdict == Verdict::diverged ? not_a_number() : total_of_warps();
  gradient *= slot.gain * power_of_two(-scale);
  state.update(optimizer, slot.parameter, rate, gradient);
  publish(arguments.weights, slot_count, index, slot, state.parameter);
}

}  // namespace biritz::cuda
