#pragma once

#include <string>
#include <vector>

#include "engine/cuda/designs/fused/slots.h"
#include "engine/cuda/runtime.h"
#include "engine/plan/plan.h"
#include "kernels/cuda/fused/tile/layout.h"

namespace biritz::cuda {

/// The code for one or more stages: see `StageArguments`.
struct Routine {
  std::string constants;  ///< The members of its generated struct.
  int tape_bytes = 0;     ///< Of a block.
  bool repeats = false;   ///< Whether a block may run it twice in a row.
  /// The weight gradients that it leaves to a second kernel, each without its patch and tapes.
  std::vector<SplitJob> left_over;
};

/// All that is fixed when the fused kernels are compiled. They serve any numbers of points, though
/// the design is chosen for those of the plan.
struct FusedDesign {
  std::string name;
  const char* path = "";    ///< See `Path::name`.
  const char* header = "";  ///< That defines its `run_passes`, from kernels/cuda on.
  /// Whether a block sums its own weight gradients. Otherwise a second kernel does, from its tape.
  bool on_chip = true;
  /// Whether each stage has blocks of its own, which pass their jets on by mail.
  bool splits_stages = false;
  int points = 0;  ///< In a block.
  int warps = 0;
  int table_rows = 0;
  // Shared memory holds what the routines place, then the table, the loss scales and the ticket.
  int table = 0;
  int scales = 0;
  int shared_bytes = 0;
  SlotLayout slots;
  std::vector<Routine> routines;
  std::vector<StageArguments> stages;  ///< Term after term, without their tapes.

  [[nodiscard]] long long blocks_for(long long count) const {
    return divide_up<long long>(count, points);
  }
  /// The blocks of the kernel that share one block of points.
  [[nodiscard]] int teams_for(const PlannedTerm& term) const {
    return splits_stages && !term.stages.empty() ? static_cast<int>(term.stages.size()) : 1;
  }
  /// For each block of points.
  [[nodiscard]] int mail_words() const { return splits_stages ? table_rows * points : 0; }
};

/// A design that does not serve a plan.
struct Misfit {
  std::string name;
  std::string why;
};

/// Each of `kFusedDesigns` (in designs.h) is in one of the two lists.
struct FusedChoice {
  std::vector<FusedDesign> designs;  ///< Best first.
  std::vector<Misfit> misfits;
};

FusedChoice design_fused(const Plan& plan, const Limits& limits);

/// The memory to take all of a step's points at once.
double fused_step_bytes(const Plan& plan, const FusedDesign& design);

}  // namespace biritz::cuda
