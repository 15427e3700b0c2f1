// A block takes a few dozen points of one term through every pass of every network, the seeds and
// the loss. No block waits for another.
#pragma once

#include "kernels/cuda/fused/routine.cuh"

namespace biritz::cuda {

template <class Design>
BIRITZ_DEVICE void load_samples(const Samples& samples, long long step, int first_point) {
  constexpr unsigned kPoints = Design::kGroups * kGroupPoints;
  // The number of steps is a power of two.
  const int slot = static_cast<int>(step) & (samples.steps - 1);
#pragma unroll 1
  for (unsigned i = thread_index(); i < samples.rows * kPoints; i += kPassThreads) {
    table<Design>()[i] = read_sample<float>(samples, slot, i / kPoints, first_point + i % kPoints);
  }
}

/// The first warps do this, while the last ones are still at the weight gradients.
template <class Design>
BIRITZ_DEVICE void add_block_loss(const StepArguments& arguments, int term, int first_point) {
  const int warp = warp_index();
  constexpr int kPoints = Design::kGroups * kGroupPoints;
  if (warp * kWarpSize >= kPoints) return;
  const int point = thread_index();
  const bool exists = point < kPoints;
  const double weight =
      exists ? point_weight(arguments.terms[term].samples, first_point + point) : 0;
  add_to_loss(typename Design::Integrands{term}, table<Design>() + (exists ? point : 0), kPoints,
              weight, arguments.loss, block_index() * kLossSumsPerBlock + warp);
}

template <class Routine>
BIRITZ_DEVICE bool run_if_chosen(const StepArguments& arguments, int stage) {
  if (arguments.stages[stage].routine != Routine::kIndex) return false;
  RoutineRunner<Routine>(arguments, stage).run(typename Routine::Phases());
  return true;
}

template <class Design, class... Routines>
BIRITZ_DEVICE void run_passes(const StepArguments& arguments) {
  int term_index = 0;
  while (block_index() >=
         arguments.terms[term_index].first_block + arguments.terms[term_index].blocks) {
    ++term_index;
  }
  const TermArguments& term = arguments.terms[term_index];
  const int first_point = (block_index() - term.first_block) * Design::kGroups * kGroupPoints;

  wait_for_previous_kernel();
  if (thread_index() == kPassThreads - 1) {
    const ScaleState scales = arguments.scales->next;
    shared_scales<Design>() = scales;
    if (block_index() == 0) {
      arguments.clock->running = arguments.clock->next;
      arguments.scales->running = scales;
    }
  }
  load_samples<Design>(term.samples, arguments.clock->next, first_point);
  // Every routine starts with a barrier.
  if (term.first_stage == term.end_stage) sync_block();
#pragma unroll 1
  for (int stage = term.first_stage; stage < term.end_stage; ++stage) {
    (run_if_chosen<Routines>(arguments, stage) || ...);
  }
  add_block_loss<Design>(arguments, term_index, first_point);
}

}  // namespace biritz::cuda
