#pragma once

#include <string>

#include "engine/cuda/designs/fused/design.h"
#include "engine/cuda/designs/path.h"

namespace biritz::cuda {

/// Ends a fused step on several ranks. See kernels/cuda/fused/rank_update.cuh.
class RankUpdate {
 public:
  RankUpdate(const PathContext& context, const FusedDesign& design);

  /// Takes the place of the update kernel.
  void update(const UpdateArguments& own) const;

 private:
  PathContext context_;
  Tensor message_;
  Launch fill_;
  Launch merge_;
  Launch update_;
};

/// The kernels that it runs.
std::string rank_update_source(const Plan& plan, const FusedDesign& design);

}  // namespace biritz::cuda
