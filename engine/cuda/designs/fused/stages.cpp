#include "engine/cuda/designs/fused/stages.h"

#include <algorithm>
#include <utility>

#include "kernels/cuda/fused/registers/layout.h"

namespace biritz::cuda {
namespace {

MatrixLayout matrix_of(const Phase& phase, const Pipeline& pipeline, const SlotLayout& slots,
                       int first_slot) {
  const LayerSlots layer = slots.networks[phase.operation.network][phase.layer];
  const int source = std::max(phase.arrays[Role::operand], phase.arrays[Role::inputs]);
  return {.tiles = tiles_for(phase.operation.features),
          .depth = source == kNoArray ? 0 : tiles_for(pipeline.arrays[source].features),
          .weights = layer.weights - first_slot,
          .biases = layer.biases - first_slot};
}

FusedStage fused_stage(const Plan& plan, int term, const Stage& stage, const SlotLayout& slots) {
  const int network = std::ranges::min(stage.uses, {}, &NetworkUse::network).network;
  const StageArguments origin{.term = term,
                              .network = network,
                              .first_slot = slots.networks[network].front().weights,
                              .jet_row = stage.uses.front().first_row,
                              .cotangent_row = plan.terms[term].row_count};
  FusedStage result{origin, make_pipeline(plan, plan.terms[term], stage, true), {}};
  for (Phase& phase : result.pipeline.phases) {
    result.matrices.push_back(matrix_of(phase, result.pipeline, slots, origin.first_slot));
    Operation& operation = phase.operation;
    operation.network -= origin.network;
    if (operation.rule == Rule::emit) operation.first_row -= origin.jet_row;
    if (operation.rule == Rule::cotangent) operation.first_row -= origin.cotangent_row;
  }
  return result;
}

}  // namespace

std::vector<FusedStage> fused_stages(const Plan& plan, const SlotLayout& slots) {
  std::vector<FusedStage> stages;
  for (int term = 0; term < std::ssize(plan.terms); ++term) {
    for (const Stage& stage : plan.terms[term].stages) {
      stages.push_back(fused_stage(plan, term, stage, slots));
    }
  }
  return stages;
}

int most_table_rows(const Plan& plan, const std::vector<FusedStage>& stages) {
  int rows = 0;
  for (const PlannedTerm& term : plan.terms) rows = std::max(rows, term.row_count);
  for (const FusedStage& stage : stages) rows = std::max(rows, stage.pipeline.table_rows);
  return rows;
}

Patch choose_patch(MatrixLayout matrix, int warps, int registers) {
  // A fragment is two products. A load counts as much, since all warps share the way to memory.
  const auto time = [&](Patch patch) {
    return divide_up(patch.count_in(matrix), warps) *
           (patch.rows * patch.columns + patch.rows + patch.columns);
  };
  Patch best{1, 1};
  for (int rows = 1; rows <= matrix.tiles; ++rows) {
    for (int columns = 1; columns <= matrix.depth; ++columns) {
      // The sums of the weights and of the biases, and both factors.
      if (8 * rows * columns + 4 * rows + 4 * (rows + columns) > registers) break;
      if (time({rows, columns}) < time(best)) best = {rows, columns};
    }
  }
  return best;
}

void add_stage(FusedDesign& design, StageArguments stage, Routine routine) {
  // A block that runs several stages goes through the routines once, in their order.
  const bool follows =
      !design.splits_stages && !design.stages.empty() && design.stages.back().term == stage.term;
  const auto first = design.routines.begin() + (follows ? design.stages.back().routine : 0);
  const auto same =
      std::ranges::find(first, design.routines.end(), routine.constants, &Routine::constants);
  if (follows && same == first) same->repeats = true;
  stage.routine = static_cast<int>(same - design.routines.begin());
  if (same == design.routines.end()) design.routines.push_back(std::move(routine));
  design.stages.push_back(stage);
}

void lay_out_shared(FusedDesign& design, std::size_t routine_bytes) {
  design.table = static_cast<int>(routine_bytes);
  design.scales =
      design.table + static_cast<int>(sizeof(float)) * design.table_rows * design.points;
  design.shared_bytes = design.scales + static_cast<int>(sizeof(ScaleState) + sizeof(Ticket));
}

}  // namespace biritz::cuda
