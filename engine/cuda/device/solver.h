#pragma once

#include <cuda.h>
#include <cusolverDn.h>

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/cuda/runtime.h"
#include "engine/linalg/algebra.h"

namespace biritz::cuda {

/// cuSOLVER on the current device. Its factorisations are in place, and wait for their result.
/// They count in 64 bits, as a square matrix of more than 46,340 rows needs.
class Solver {
 public:
  /// The stream is the runtime's.
  Solver(Runtime& runtime, CUstream stream);

  /// Cholesky of the lower triangle. False if a pivot is not positive, but a NaN may go unnoticed.
  bool potrf(const MatrixView& matrix);
  /// Householder QR, which leaves R in the upper triangle.
  void geqrf(const MatrixView& matrix);

 private:
  /// `measure` tells the sizes of the workspaces that `run` needs for these operands.
  template <class Measure, class Run, class... Operands>
  void factorize(Measure measure, Run run, Operands... operands);
  int wait_for_info();

  Runtime& runtime_;
  Memory info_;
  Memory workspace_;
  std::size_t workspace_bytes_ = 0;
  std::vector<std::byte> host_workspace_;
  std::shared_ptr<cusolverDnContext> handle_;
  std::shared_ptr<cusolverDnParams> defaults_;
};

}  // namespace biritz::cuda
