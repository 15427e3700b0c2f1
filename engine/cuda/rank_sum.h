#pragma once

#include <cstddef>

#include "engine/cuda/runtime.h"
#include "engine/ranks/ranks.h"

namespace biritz::cuda {

/// Sums device memory over the ranks: from device to device if the runtime can link them, and
/// otherwise through the host. Making one is collective.
class RankSum {
 public:
  RankSum(Runtime& runtime, const Ranks& ranks);

  [[nodiscard]] const Ranks& ranks() const { return ranks_; }
  /// Such a sum waits for the queue, so it cannot be recorded.
  [[nodiscard]] bool goes_through_host() const { return ranks_.size() > 1 && !link_; }
  /// To add to a path's name: "-nccl", "-mpi", or nothing for one rank.
  [[nodiscard]] const char* suffix() const;

  /// In place, after the work that is queued.
  void operator()(void* numbers, std::size_t count, DataType type) const;

 private:
  Runtime& runtime_;
  Ranks ranks_;
  Runtime::Sum link_;
};

}  // namespace biritz::cuda
