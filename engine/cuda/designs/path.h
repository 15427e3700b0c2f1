#pragma once

#include <string>
#include <vector>

#include "engine/cuda/phases/sampling.h"
#include "engine/cuda/rank_sum.h"
#include "engine/cuda/runtime.h"
#include "engine/plan/plan.h"
#include "kernels/cuda/arguments.h"

namespace biritz::cuda {

/// What the back end lends to its path.
struct PathContext {
  Runtime& runtime;
  const Plan& plan;
  const Sampling& sampling;
  DataType type;
  Clock* clock;
  AdamArrays optimizer;
  const RankSum& sum;
};

/// A way from drawn points to an Adam step.
class Path {
 public:
  Path() = default;
  Path(const Path&) = delete;
  Path& operator=(const Path&) = delete;
  virtual ~Path() = default;

  [[nodiscard]] virtual std::string name() const = 0;

  /// Takes up the parameters that are now on the device, and `TrainingState::adaptive`.
  virtual void restore(const std::vector<double>& adaptive) = 0;
  [[nodiscard]] virtual std::vector<double> adaptive() const { return {}; }

  /// These two only enqueue. `end_step` may leave the clock as it is, to have the step run again.
  virtual void add_chunk(int chunk, bool with_loss) = 0;
  virtual void end_step(const AdamArrays& optimizer) = 0;

  /// This rank's parts of the latest loss that was asked for, in a fixed order.
  [[nodiscard]] virtual std::vector<double> loss_sums() const = 0;
};

}  // namespace biritz::cuda
