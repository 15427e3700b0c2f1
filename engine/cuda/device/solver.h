#pragma once

#include <cusolverDn.h>

#include <memory>

#include "engine/cuda/runtime.h"

namespace biritz::cuda {

/// cuSOLVER on the current device. Its factorisations are in place, and wait for their result.
class Solver {
 public:
  /// The stream is the runtime's.
  Solver(Runtime& runtime, cudaStream_t stream);

  /// See `Runtime::potrf`.
  bool potrf(const newton::Matrix& matrix);
  /// Householder QR, which leaves R in the upper triangle.
  void geqrf(const newton::Matrix& matrix);

 private:
  double* workspace(int count);
  [[nodiscard]] int* info() const { return static_cast<int*>(info_.get()); }
  int wait_for_info();

  Runtime& runtime_;
  Memory info_;
  Memory workspace_;
  int workspace_count_ = 0;
  std::shared_ptr<cusolverDnContext> handle_;
};

}  // namespace biritz::cuda
