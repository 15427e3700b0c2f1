#include "engine/cuda/fused/split_jobs.h"

#include <algorithm>

namespace biritz::cuda {
namespace {

/// Two waves of the 8 warps that fit a multiprocessor's registers. More would add partials to sum.
constexpr int kJobsPerMultiprocessor = 16;

/// A term's stages have different networks, so they share its partials.
std::vector<SplitJob> jobs_of_one_slice(const FusedDesign& design, const StepArguments& step,
                                        const TermArguments& term) {
  std::vector<SplitJob> jobs;
  for (int index = term.first_stage; index < term.end_stage; ++index) {
    const StageArguments& stage = step.stages[index];
    const Routine& routine = design.routines[stage.routine];
    for (const FusedPhase& phase : routine.phases) {
      if (phase.operation.rule != Rule::weight_gradient) continue;
      const GradientLayout layout = phase.gradient_layout(design.groups);
      for (int patch = 0; patch < layout.patches(kSplitPatch, kSplitPatch); ++patch) {
        jobs.push_back({.layout = layout,
                        .patch = patch,
                        .network = stage.network + phase.operation.network,
                        .tapes = stage.tapes,
                        .tape_bytes = routine.tape_bytes,
                        .first_slot = stage.first_slot});
      }
    }
  }
  return jobs;
}

/// In products of one patch with one group of points.
double work_of(const std::vector<SplitJob>& jobs, const TermArguments& term) {
  double work = 0;
  for (const SplitJob& job : jobs)
    work += job.layout.of_adjoints.groups + job.layout.of_deltas.groups;
  return work * term.blocks;
}

}  // namespace

SplitWork make_split_jobs(const FusedDesign& design, const StepArguments& step,
                          int multiprocessors) {
  double all_work = 0;
  for (const TermArguments& term : step.terms)
    all_work += work_of(jobs_of_one_slice(design, step, term), term);

  SplitWork result;
  for (const TermArguments& term : step.terms) {
    const std::vector<SplitJob> jobs = jobs_of_one_slice(design, step, term);
    if (jobs.empty()) continue;
    const double budget = work_of(jobs, term) / all_work * multiprocessors * kJobsPerMultiprocessor;
    const int slices = std::clamp(static_cast<int>(budget / jobs.size()), 1, term.blocks);
    for (int slice = 0; slice < slices; ++slice, ++result.slices) {
      for (SplitJob job : jobs) {
        job.last_tape = term.blocks - 1 - slice;
        job.slices = slices;
        job.first_slot += static_cast<long long>(result.slices) * design.slots.count;
        result.jobs.push_back(job);
      }
    }
  }
  return result;
}

}  // namespace biritz::cuda
