#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/cuda/phases/device_tables.h"
#include "engine/cuda/runtime.h"
#include "engine/plan/backend.h"
#include "engine/plan/plan.h"
#include "kernels/cuda/arguments.h"

namespace biritz::cuda {

std::string sampler_source(const Plan& plan, DataType type);

/// The kernel that draws one term's points, from the `sampler_source` of its plan.
class TermSampler {
 public:
  TermSampler(Runtime& runtime, const std::string& source, const Plan& plan, std::size_t term,
              std::uint64_t seed, DeviceTables& tables);

  /// Enqueues the draws of so many steps from the clock's next one on.
  void draw(const Clock* clock, const Samples& samples, std::int64_t first_point, int steps) const;

 private:
  Runtime* runtime_;
  Kernel kernel_;
  SampleArguments arguments_;
};

/// This rank's points and the learning rates of the coming steps.
///
/// A step whose points outgrow the workspace is cut into chunks, each with the same share of every
/// term. A step of one chunk is small enough to be drawn with many others in one launch.
class Sampling {
 public:
  /// `step_bytes` is the memory that the path would need to take all of a rank's points at once.
  Sampling(Runtime& runtime, const Plan& plan, const TrainingOptions& options, DataType type,
           double step_bytes, int most_steps_ahead);

  static std::string source(const Plan& plan, const Adam& adam, DataType type);

  [[nodiscard]] int chunks() const { return chunks_; }
  /// A power of two.
  [[nodiscard]] int steps_ahead() const { return steps_ahead_; }
  [[nodiscard]] Samples samples(int term, int chunk) const;

  /// Comes before the steps are enqueued or replayed.
  void refresh_tables() { tables_.refresh(); }

  /// Both start at the clock's next step, and cover up to `steps_ahead`.
  void draw(const Clock* clock, int chunk, int steps) const;
  void compute_rates(RateArguments arguments) const;

 private:
  struct TermPoints {
    IndexRange share;
    Samples first_chunk;
    Tensor memory;
    TermSampler sampler;
  };

  Runtime& runtime_;
  DeviceTables tables_;
  int chunks_ = 1;
  int steps_ahead_ = 1;
  std::vector<TermPoints> terms_;
  Kernel rates_kernel_;
  TableList rate_tables_;
};

}  // namespace biritz::cuda
