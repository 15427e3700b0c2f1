#include "engine/cuda/designs/fused/tile/split_jobs.h"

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
    for (SplitJob job : routine.left_over) {
      job.network += stage.network;
      job.tapes = stage.tapes;
      job.tape_bytes = routine.tape_bytes;
      job.first_slot = stage.first_slot;
      for (; job.patch < job.shape.count_in(job.matrix); ++job.patch) {
        jobs.push_back(job);
      }
    }
  }
  return jobs;
}

/// In products of one fragment with one group of points.
double work_of(const std::vector<SplitJob>& jobs, const TermArguments& term) {
  double work = 0;
  for (const SplitJob& job : jobs)
    work += job.shape.rows * job.shape.columns * job.factors.pairs() * job.factors.groups;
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
