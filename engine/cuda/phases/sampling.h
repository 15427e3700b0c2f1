#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/cuda/runtime.h"
#include "engine/plan/backend.h"
#include "engine/plan/plan.h"
#include "kernels/cuda/arguments.h"

namespace biritz::cuda {

std::string sampler_source(const Plan& plan, DataType type);
/// Draws this term's points. It takes `SampleArguments`, and a thread for each point and step.
Kernel sampler_kernel(Runtime& runtime, const std::string& source, std::size_t term);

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

  /// Both start at the clock's next step, and cover up to `steps_ahead`.
  void draw(const Clock* clock, int chunk, int steps) const;
  void compute_rates(const RateArguments& arguments) const;

 private:
  struct TermSampler {
    IndexRange share;
    Samples first_chunk;
    Tensor memory;
    Kernel kernel;
    unsigned series = 0;
  };

  Runtime& runtime_;
  std::uint64_t seed_;
  int chunks_ = 1;
  int steps_ahead_ = 1;
  std::vector<TermSampler> terms_;
  Kernel rates_kernel_;
};

}  // namespace biritz::cuda
