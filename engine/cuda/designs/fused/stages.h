#pragma once

#include <vector>

#include "engine/cuda/designs/fused/design.h"
#include "engine/cuda/phases/phase_order.h"

namespace biritz::cuda {

/// A stage as every fused design starts from it. The networks, slots and rows of its phases count
/// from its arguments, so that stages of the same shape have the same phases.
struct FusedStage {
  StageArguments arguments;
  Pipeline pipeline;
  std::vector<MatrixLayout> matrices;  ///< For each phase.
};

/// Term after term.
std::vector<FusedStage> fused_stages(const Plan& plan, const SlotLayout& slots);

int most_table_rows(const Plan& plan, const std::vector<FusedStage>& stages);

/// The patch with which `warps` warps are done soonest with a weight gradient, among those that
/// need no more than this many registers.
Patch choose_patch(MatrixLayout matrix, int warps, int registers);

/// Shares the routine of an earlier stage if that is the same.
void add_stage(FusedDesign& design, StageArguments stage, Routine routine);

/// Puts the table and the scales after the routines' own shared memory.
void lay_out_shared(FusedDesign& design, std::size_t routine_bytes);

}  // namespace biritz::cuda
