#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "engine/cuda/designs/fused/designs.h"
#include "engine/cuda/designs/fused/source.h"
#include "engine/cuda/designs/fused/tile/storage.h"

namespace biritz::cuda {
namespace {

/// Each divides well among the warps.
constexpr std::array kGroupChoices{1, 2, 3, 4, 6, 8, 12, kMaxGroups};

// Patches are chosen for the least work in all, since on chip the warps have products to do as
// well, and the tapes have jobs to spare.
constexpr int kPatchRegistersOnChip = 56;
constexpr int kPatchRegistersOnTape = 200;

/// As many jobs as the warps can take at once. Beyond that, more groups in a job share each load of
/// its weights, as far as the registers hold their sums.
int choose_job_groups(const TilePhase& phase, int groups) {
  constexpr int kMostSums = 5;
  int chosen = 1;
  for (int candidate = 2;
       candidate <= groups && phase.matrix.tiles * (groups / chosen) > kPassWarps; ++candidate) {
    if (groups % candidate == 0 && candidate * phase.operation.streams.count <= kMostSums)
      chosen = candidate;
  }
  return chosen;
}

std::string initialiser(const TilePhase& phase) {
  std::string arrays;
  for (const Placement& array : phase.arrays) {
    arrays += array.streams == 0
                  ? "{}, "
                  : fmt::format("{{.shared = {}, .low = {}, .tape = {}, .streams = {}}}, ",
                                array.shared, array.low, array.tape, array.streams);
  }
  std::string hessian;
  for (const StreamPair pair : phase.hessian) {
    if (pair.first != 0) hessian += fmt::format("{{{}, {}}}, ", pair.first, pair.second);
  }
  return fmt::format("{}, .barrier = {}, .job_groups = {},\n   .arrays = {{{}}}, .hessian = {{{}}}",
                     common_fields(phase.operation, phase.matrix, phase.patch), phase.barrier,
                     phase.job_groups, arrays, hessian);
}

Routine design_tile_routine(const FusedStage& stage, bool on_chip, int groups) {
  const Storage storage(stage.pipeline, on_chip);
  Routine routine{.tape_bytes = static_cast<int>(storage.tape_bytes()) * groups};
  std::vector<std::string> phases;
  int interval = -1;
  int most_sums = 0;
  for (const Phase& phase : stage.pipeline.phases) {
    const Operation& operation = phase.operation;
    TilePhase tiled{.operation = operation,
                    .matrix = stage.matrices[phases.size()],
                    .barrier = std::exchange(interval, phase.interval) != phase.interval};
    for (int role = 0; role < kRoleCount; ++role) {
      tiled.arrays[role] = storage.place(phase, static_cast<Role>(role), groups);
    }
    std::ranges::copy(phase.hessian, tiled.hessian);
    if (operation.product != Product::none) {
      tiled.job_groups = choose_job_groups(tiled, groups);
    } else if (operation.rule == Rule::weight_gradient && on_chip) {
      tiled.patch = choose_patch(tiled.matrix, 1, kPatchRegistersOnChip);
    } else if (operation.rule == Rule::weight_gradient) {
      routine.left_over.push_back({.matrix = tiled.matrix,
                                   .factors = tiled.factors(groups),
                                   .fourier = operation.fourier,
                                   .shape = choose_patch(tiled.matrix, 1, kPatchRegistersOnTape),
                                   .network = operation.network});
    }
    most_sums = std::max(most_sums, tiled.job_groups * operation.streams.count);
    phases.push_back(initialiser(tiled));
  }
  // On chip a warp has one job in a phase, so nothing but the ring hides the loads of its weights.
  const int ring_size = on_chip && most_sums <= 4 ? 8 : 4;
  routine.constants =
      fmt::format("static constexpr int kGroups = {}, kTapeBytes = {}, kRingSize = {};\n{}", groups,
                  routine.tape_bytes, ring_size, phase_table("TilePhase", phases));
  return routine;
}

std::string fit_tiles(FusedDesign& design, const Plan& plan, const std::vector<FusedStage>& stages,
                      const Limits& limits) {
  // What a block spends on weights and barriers, in units of one group's work.
  constexpr int kOverhead = 3;
  design.header = "fused/tile/passes.cuh";
  design.warps = kPassWarps;
  design.table_rows = most_table_rows(plan, stages);
  std::size_t group_bytes = 0;
  for (const FusedStage& stage : stages) {
    group_bytes = std::max(group_bytes, Storage(stage.pipeline, design.on_chip).shared_bytes());
  }
  const auto take_groups = [&](int groups) {
    design.points = groups * kGroupPoints;
    lay_out_shared(design, group_bytes * groups);
  };

  int best = 0;
  long long best_time = std::numeric_limits<long long>::max();
  for (const int groups : kGroupChoices) {
    if (group_bytes * groups > limits.shared_bytes) break;
    take_groups(groups);
    long long blocks = 0;
    for (const PlannedTerm& term : plan.terms) blocks += design.blocks_for(term.count);
    const auto waves = divide_up<long long>(blocks, limits.multiprocessors);
    // On chip each block leaves a whole partial gradient, which pays only for a single wave.
    if (std::cmp_greater(design.shared_bytes, limits.shared_bytes) || (design.on_chip && waves > 1))
      continue;
    if (const long long time = waves * (groups + kOverhead); time < best_time) {
      best_time = time;
      best = groups;
    }
  }
  if (best == 0) {
    return design.on_chip ? "a step's points do not fit this GPU's shared memory all at once"
                          : "the layers are too wide for this GPU's shared memory";
  }
  take_groups(best);
  for (const FusedStage& stage : stages) {
    add_stage(design, stage.arguments, design_tile_routine(stage, design.on_chip, best));
  }
  return "";
}

}  // namespace

std::string fit_tile(FusedDesign& design, const Plan& plan, const std::vector<FusedStage>& stages,
                     const Limits& limits) {
  design.path = "cuda-fused-mixed";
  return fit_tiles(design, plan, stages, limits);
}

std::string fit_taped(FusedDesign& design, const Plan& plan, const std::vector<FusedStage>& stages,
                      const Limits& limits) {
  design.path = "cuda-fused-taped-mixed";
  design.on_chip = false;
  return fit_tiles(design, plan, stages, limits);
}

}  // namespace biritz::cuda
