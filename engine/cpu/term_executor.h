#pragma once

#include <cstdint>
#include <vector>

#include "engine/cpu/stage_executor.h"
#include "engine/plan/plan.h"
#include "kernels/cpu/interpreter.h"
#include "kernels/cpu/point_sampler.h"

namespace biritz::cpu {

/// Computes one term's share of the loss and its gradient over any range of its points.
template <class T>
class TermExecutor {
 public:
  /// `networks` follow `plan.networks`, and must outlive the executor.
  TermExecutor(const Plan& plan, const PlannedTerm& term,
               const std::vector<PackedNetwork<T>>& networks);

  [[nodiscard]] std::int64_t count() const { return count_; }
  /// Raises `sizes` to what this term needs.
  void require(ScratchSizes& sizes) const;

  /// Adds to `gradient`, in the packed weights. Returns the share of the loss, if it is wanted.
  double run(std::uint64_t seed, std::int64_t step, std::int64_t first, std::int64_t end,
             bool want_loss, T* gradient, Scratch& scratch) const;

 private:
  unsigned series_;
  std::int64_t count_;
  int row_count_;
  /// The points sampled at once. They go through one stage before the next starts, so that only
  /// one stage's weights need to be in the cache.
  int chunk_ = 0;
  PointSampler sampler_;
  Interpreter integrand_;
  std::vector<StageExecutor<T>> stages_;
};

extern template class TermExecutor<float>;
extern template class TermExecutor<double>;

}  // namespace biritz::cpu
