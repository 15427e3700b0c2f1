#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/cuda/designs/fused/stages.h"

namespace biritz::cuda {

/// Completes a design that has its name and its slots, or says why it cannot.
using FitDesign = std::string(FusedDesign& design, const Plan& plan,
                              const std::vector<FusedStage>& stages, const Limits& limits);

/// A block runs one stage, and each warp keeps its own points in registers.
FitDesign fit_registers;
/// A block runs every stage, and keeps all its arrays in shared memory.
FitDesign fit_tile;
/// The same, but it writes them to a tape.
FitDesign fit_taped;

struct NamedDesign {
  const char* name;
  FitDesign* fit;
};

/// From the one that asks the most of a plan and a GPU.
inline constexpr std::array kFusedDesigns{
    NamedDesign{"registers", fit_registers},
    NamedDesign{"tile", fit_tile},
    NamedDesign{"taped", fit_taped},
};

}  // namespace biritz::cuda
