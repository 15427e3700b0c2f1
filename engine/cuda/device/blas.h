#pragma once

#include <cublas_v2.h>
#include <cuda.h>

#include <memory>

#include "engine/cuda/runtime.h"
#include "engine/linalg/algebra.h"

namespace biritz::cuda {

/// cuBLAS on one stream of the current device.
class Blas {
 public:
  /// With a workspace of its own, cuBLAS picks the same algorithm inside and outside a graph.
  Blas(Runtime& runtime, CUstream stream);

  void gemm(const Gemm& product) const;
  // The fp64 routines of these names in BLAS. Triangles are the lower ones.
  void gemv(const MatrixView& matrix, const double* column, double* result, bool add) const;
  void syrk(const MatrixView& factor, const MatrixView& result, bool add) const;
  void trsv(const MatrixView& triangle, double* column) const;

 private:
  Memory workspace_;
  std::shared_ptr<cublasContext> handle_;
};

}  // namespace biritz::cuda
