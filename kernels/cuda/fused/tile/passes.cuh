// A block takes a few dozen points of one term through every pass of every network, the cotangents
// and the loss. No block waits for another.
#pragma once

#include "kernels/cuda/fused/tile/routine.cuh"

namespace biritz::cuda {

template <class Design>
BIRITZ_DEVICE void load_samples(const Samples& samples, long long step, int first_point) {
  constexpr unsigned kPoints = Design::kPoints;
  const int slot = slot_of_step(samples, step);
#pragma unroll 1
  for (unsigned i = thread_index(); i < samples.rows * kPoints; i += kPassThreads) {
    table<Design>()[i] = read_sample<float>(samples, slot, i / kPoints, first_point + i % kPoints);
  }
}

/// The first warps do this, while the last ones are still at the weight gradients.
template <class Design>
BIRITZ_DEVICE void add_block_loss(const StepArguments& arguments, int term, int first_point) {
  const int warp = warp_index();
  constexpr int kPoints = Design::kPoints;
  if (warp * kWarpSize >= kPoints) return;
  const int point = thread_index();
  const bool exists = point < kPoints;
  const double weight =
      exists ? point_weight(arguments.terms[term].samples, first_point + point) : 0;
  add_to_loss(typename Design::Integrands{term}, table<Design>() + (exists ? point : 0), kPoints,
              weight, arguments.loss, block_index() * kLossSumsPerBlock + warp);
}

/// Runs the next stages that have this routine. A loop around it costs registers and much time to
/// compile, so there is one only where some term needs it.
template <class Routine>
BIRITZ_DEVICE void run_stages(const StepArguments& arguments, int& stage, int end) {
#pragma unroll 1
  while (stage < end && arguments.stages[stage].routine == Routine::kIndex) {
    BlockRunner<Routine>(arguments, stage++).run(typename Routine::Phases());
    if constexpr (!Routine::kRepeats) break;
  }
}

template <class Design, class... Routines>
BIRITZ_DEVICE void run_passes(const StepArguments& arguments) {
  int term_index = 0;
  while (block_index() >=
         arguments.terms[term_index].first_block + arguments.terms[term_index].blocks) {
    ++term_index;
  }
  const TermArguments& term = arguments.terms[term_index];
  const int first_point = (block_index() - term.first_block) * Design::kPoints;

  wait_for_previous_kernel();
  if (thread_index() == kPassThreads - 1) begin_step<Design>(arguments);
  load_samples<Design>(term.samples, arguments.clock->next, first_point);
  // Every routine starts with a barrier.
  if (term.first_stage == term.end_stage) sync_block();
  int stage = term.first_stage;
  (run_stages<Routines>(arguments, stage, term.end_stage), ...);
  if (arguments.loss.sums != nullptr) add_block_loss<Design>(arguments, term_index, first_point);
}

}  // namespace biritz::cuda
