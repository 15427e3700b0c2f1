// Before and after the sum over the ranks, which comes between a fused step's passes and its
// update. The message is one fp32 partial, followed by room for every rank's observations. A rank
// leaves the others' room at zero, so the one sum also shows each rank what all have seen, and they
// accept or repeat a step together, with the same scales.
#pragma once

#include "kernels/cuda/fused/update.cuh"

namespace biritz::cuda {

template <class Pair, int slot_count>
BIRITZ_DEVICE void fill_message(const RankUpdateArguments& arguments) {
  sum_partials<Pair, slot_count>(arguments.own);
  sync_block();
  if (thread_index() < kFragmentSlots) {
    arguments.message[block_index() * kFragmentSlots + thread_index()] = total_of_warps();
  }
  if (block_index() > 0) return;

  const ScaleControl& control = *arguments.own.scales;
  auto* const reports = reinterpret_cast<RankObservation*>(arguments.message + slot_count);
  for (int i = thread_index(); i < arguments.ranks * kMaxFusedNetworks; i += kUpdateThreads) {
    const bool is_own = i / kMaxFusedNetworks == arguments.rank;
    const Observation seen =
        is_own ? control.observations[control.running.parity][i % kMaxFusedNetworks]
               : Observation{};
    reports[i] = {float_from_bits(seen.largest_cotangent), seen.overflow != 0 ? 1.0F : 0.0F};
  }
}

/// One thread for each network.
template <int slot_count>
BIRITZ_DEVICE void merge_observations(const RankUpdateArguments& arguments) {
  const auto* const reports = reinterpret_cast<RankObservation*>(arguments.message + slot_count);
  const int network = thread_index();
  if (network >= kMaxFusedNetworks) return;
  Observation merged;
  for (int rank = 0; rank < arguments.ranks; ++rank) {
    const RankObservation report = reports[rank * kMaxFusedNetworks + network];
    // A NaN may come out of a sum with either sign.
    const unsigned magnitude = float_bits(report.largest_cotangent) & 0x7FFFFFFFU;
    if (magnitude > merged.largest_cotangent) merged.largest_cotangent = magnitude;
    if (report.overflow != 0) merged.overflow = 1;
  }
  ScaleControl& control = *arguments.own.scales;
  control.observations[control.running.parity][network] = merged;
}

}  // namespace biritz::cuda
