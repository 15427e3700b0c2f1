#pragma once

#include <vector>

#include "engine/cuda/designs/fused/design.h"

namespace biritz::cuda {

struct SplitWork {
  std::vector<SplitJob> jobs;
  int slices = 0;  ///< Each has a partial gradient of its own.
};

/// Cuts the tapes of `step` into slices of about the same length, enough to keep the GPU busy.
SplitWork make_split_jobs(const FusedDesign& design, const StepArguments& step,
                          int multiprocessors);

}  // namespace biritz::cuda
