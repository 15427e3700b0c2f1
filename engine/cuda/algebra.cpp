#include "engine/cuda/algebra.h"

#include <cmath>
#include <optional>
#include <utility>

#include "engine/cuda/cuda.h"
#include "engine/cuda/device/blas.h"
#include "engine/cuda/device/driver.h"
#include "engine/cuda/device/solver.h"
#include "engine/cuda/phases/program_source.h"
#include "engine/cuda/rank_sum.h"
#include "kernels/cuda/arguments.h"

namespace biritz::cuda {
namespace {

/// Read in row-major order, a column-major matrix is its own transpose.
GemmOperand transpose_of(const MatrixView& matrix) {
  return {matrix.data, static_cast<int>(matrix.stride), matrix.transposed};
}

class CudaAlgebra final : public Algebra {
 public:
  explicit CudaAlgebra(std::shared_ptr<Runtime> runtime)
      : runtime_(std::move(runtime)), fill_kernel_(newton_kernel(*runtime_, "biritz_fill")) {
    runtime_->prepare_gemm();
  }

  [[nodiscard]] Device device() const override { return {Device::Kind::cuda, runtime_->device()}; }

  void copy(double* to, const double* from, std::size_t count) override {
    runtime_->copy(to, from, count * sizeof(double));
  }

  void sum(const Ranks& ranks, double* numbers, std::size_t count) override {
    if (!sum_) sum_.emplace(*runtime_, ranks);
    (*sum_)(numbers, count, DataType::fp64);
  }

  void multiply(MatrixView left, MatrixView right, MatrixView result, bool add) override {
    if (right.columns == 1 && !right.transposed) {
      return runtime_->blas().gemv(left, right.data, result.data, add);
    }
    runtime_->gemm({.type = DataType::fp64,
                    .rows = result.columns,
                    .columns = result.rows,
                    .depth = left.transposed ? left.rows : left.columns,
                    .left = transpose_of(right),
                    .right = transpose_of(left),
                    .result = transpose_of(result),
                    .add = add});
  }

  void multiply_by_transpose(MatrixView factor, MatrixView result, bool add) override {
    runtime_->blas().syrk(factor, result, add);
  }

  bool factorize(MatrixView gram, double shift, MatrixView factor) override {
    runtime_->launch({fill_kernel_, gram.columns}, FillArguments{.to = factor.data,
                                                                 .to_stride = factor.stride,
                                                                 .rows = gram.rows,
                                                                 .from = gram.data,
                                                                 .from_stride = gram.stride,
                                                                 .shift = shift});
    if (!runtime_->solver().potrf(factor)) return false;
    // cuSOLVER lets a NaN pass, but one anywhere in the triangle reaches the last pivot.
    double last_pivot = 0;
    copy(&last_pivot, factor.part(factor.rows - 1, factor.rows - 1, 1, 1).data, 1);
    return std::isfinite(last_pivot);
  }

  void solve(MatrixView factor, MatrixView column) override {
    runtime_->blas().trsv(factor, column.data);
    runtime_->blas().trsv(factor.transpose(), column.data);
  }

 private:
  std::shared_ptr<Runtime> runtime_;

  Kernel fill_kernel_;
  std::optional<RankSum> sum_;
};

}  // namespace

Kernel newton_kernel(Runtime& runtime, const char* name) {
  return runtime.kernel(source_file("newton.cuh", ""), name, kPlainThreads, 0);
}

std::shared_ptr<Algebra> make_algebra(std::shared_ptr<Runtime> runtime) {
  return std::make_shared<CudaAlgebra>(std::move(runtime));
}

bool factorize_qr(int device, MatrixView matrix) {
  const std::size_t bytes = sizeof(double) * matrix.stride * matrix.columns;
  // The workspace is allowed as much again as the matrix.
  if (2 * bytes > Context(device).free_bytes()) return false;

  Runtime runtime(device);
  const Tensor entries = runtime.zeros(bytes / sizeof(double));
  runtime.copy(entries.address(), matrix.data, bytes);
  runtime.solver().geqrf({entries.address<double>(), matrix.rows, matrix.columns, matrix.stride});
  runtime.copy(matrix.data, entries.address(), bytes);
  return true;
}

}  // namespace biritz::cuda
