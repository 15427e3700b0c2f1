#pragma once

#include <vector>

#include "engine/plan/plan.h"
#include "kernels/cuda/fused/layout.h"

namespace biritz::cuda {

/// The first slots of one layer.
struct LayerSlots {
  int weights = 0;
  int biases = 0;
};

struct SlotLayout {
  std::vector<std::vector<LayerSlots>> networks;
  int count = 0;  ///< Whole fragments.
};

inline int tiles_for(int features) { return divide_up(features, kTileFeatures); }

SlotLayout lay_out_slots(const Plan& plan);

/// Which parameter each slot holds.
std::vector<Slot> make_slots(const Plan& plan, const SlotLayout& layout);

}  // namespace biritz::cuda
