#include "engine/cuda/newton/newton_processor.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "engine/cuda/newton/residuals.h"
#include "engine/cuda/rank_sum.h"
#include "engine/cuda/start_up_check.h"
#include "kernels/cuda/arguments.h"

namespace biritz::cuda {
namespace {

/// A block of the Jacobian takes one of this many parts of the device's memory. Each network of a
/// chain may hold two blocks, beside its square matrices.
constexpr std::size_t kBlocksInMemory = 16;

/// Read in row-major order, a column-major matrix is its own transpose.
MatrixView transpose_of(const newton::Matrix& matrix) {
  return {matrix.data, static_cast<int>(matrix.stride), matrix.transposed};
}

class CudaProcessor final : public newton::Processor {
 public:
  using Matrix = newton::Matrix;

  CudaProcessor(std::shared_ptr<Runtime> runtime, bool eager)
      : runtime_(std::move(runtime)),
        eager_(eager),
        fill_kernel_(newton_kernel(*runtime_, "biritz_fill")) {
    runtime_->prepare_gemm();
  }

  [[nodiscard]] std::string path() const override { return "cuda-gauss-newton-fp64"; }

  [[nodiscard]] std::size_t block_size() const override {
    // The libraries' interfaces count in 32 bits.
    return std::min<std::size_t>(runtime_->limits().memory_bytes / kBlocksInMemory / sizeof(double),
                                 std::numeric_limits<int>::max());
  }

  std::unique_ptr<newton::Residuals> prepare(const newton::ResidualPlan& plan,
                                             std::uint64_t seed) override {
    auto residuals = make_residuals(runtime_, plan, seed, eager_);
    runtime_->annotate("biritz start-up check",
                       [&] { check_residuals(*this, *residuals, plan, seed); });
    return residuals;
  }

  Memory allocate(std::size_t count) override {
    return std::static_pointer_cast<double>(runtime_->allocate(count * sizeof(double)));
  }

  void copy(double* to, const double* from, std::size_t count) override {
    runtime_->copy(to, from, count * sizeof(double));
  }

  void sum(const Ranks& ranks, double* numbers, std::size_t count) override {
    if (!sum_) sum_.emplace(*runtime_, ranks);
    (*sum_)(numbers, count, DataType::fp64);
  }

  void multiply(Matrix left, Matrix right, Matrix result, bool add) override {
    if (right.columns == 1 && !right.transposed) {
      return runtime_->gemv(left, right.data, result.data, add);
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

  void multiply_by_transpose(Matrix factor, Matrix result, bool add) override {
    runtime_->syrk(factor, result, add);
  }

  bool factorize(Matrix gram, double shift, Matrix factor) override {
    runtime_->launch({fill_kernel_, gram.columns}, FillArguments{.to = factor.data,
                                                                 .to_stride = factor.stride,
                                                                 .rows = gram.rows,
                                                                 .from = gram.data,
                                                                 .from_stride = gram.stride,
                                                                 .shift = shift});
    if (!runtime_->potrf(factor)) return false;
    // cuSOLVER lets a NaN pass, but one anywhere in the triangle reaches the last pivot.
    double last_pivot = 0;
    copy(&last_pivot, factor.part(factor.rows - 1, factor.rows - 1, 1, 1).data, 1);
    return std::isfinite(last_pivot);
  }

  void solve(Matrix factor, Matrix column) override {
    runtime_->trsv(factor, column.data);
    runtime_->trsv(factor.transpose(), column.data);
  }

 private:
  std::shared_ptr<Runtime> runtime_;
  bool eager_;
  Kernel fill_kernel_;
  std::optional<RankSum> sum_;
};

}  // namespace

std::unique_ptr<newton::Processor> make_newton_processor_on(const std::shared_ptr<Runtime>& runtime,
                                                            bool eager) {
  auto processor = std::make_unique<CudaProcessor>(runtime, eager);
  runtime->annotate("biritz start-up check", [&] { check_algebra(*processor); });
  return processor;
}

}  // namespace biritz::cuda
