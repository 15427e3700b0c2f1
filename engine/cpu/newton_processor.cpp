#include "engine/cpu/newton_processor.h"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>

#include "engine/cpu/residuals.h"
#include "engine/device.h"

namespace biritz::cpu {
namespace {

using newton::Matrix;

CBLAS_TRANSPOSE form_of(const Matrix& matrix) {
  return matrix.transposed ? CblasTrans : CblasNoTrans;
}

int depth_of(const Matrix& left) { return left.transposed ? left.rows : left.columns; }

int stride_of(const Matrix& matrix) { return static_cast<int>(matrix.stride); }

class CpuProcessor final : public newton::Processor {
 public:
  CpuProcessor(int threads, std::size_t block_size)
      : threads_(resolve_threads(threads)), block_size_(block_size) {}

  [[nodiscard]] std::string path() const override { return "cpu-gauss-newton-fp64"; }
  [[nodiscard]] std::size_t block_size() const override { return block_size_; }

  std::unique_ptr<newton::Residuals> prepare(const newton::ResidualPlan& plan,
                                             std::uint64_t seed) override {
    return make_residuals(plan, seed, threads_);
  }

  Memory allocate(std::size_t count) override {
    const auto numbers = std::make_shared<std::vector<double>>(count);
    return {numbers, numbers->data()};
  }

  void copy(double* to, const double* from, std::size_t count) override {
    std::copy_n(from, count, to);
  }

  void sum(const Ranks& ranks, double* numbers, std::size_t count) override {
    ranks.sum({numbers, count});
  }

  void multiply(Matrix left, Matrix right, Matrix result, bool add) override {
    const ThreadScope scope(threads_);
    if (right.columns == 1 && !right.transposed) {
      cblas_dgemv(CblasColMajor, form_of(left), left.rows, left.columns, 1, left.data,
                  stride_of(left), right.data, 1, add ? 1 : 0, result.data, 1);
      return;
    }
    cblas_dgemm(CblasColMajor, form_of(left), form_of(right), result.rows, result.columns,
                depth_of(left), 1, left.data, stride_of(left), right.data, stride_of(right),
                add ? 1 : 0, result.data, stride_of(result));
  }

  void multiply_by_transpose(Matrix factor, Matrix result, bool add) override {
    const ThreadScope scope(threads_);
    cblas_dsyrk(CblasColMajor, CblasLower, form_of(factor), result.rows, depth_of(factor), 1,
                factor.data, stride_of(factor), add ? 1 : 0, result.data, stride_of(result));
  }

  bool factorize(Matrix gram, double shift, Matrix factor) override {
    const ThreadScope scope(threads_);
    LAPACKE_dlacpy_work(LAPACK_COL_MAJOR, 'L', gram.rows, gram.rows, gram.data, stride_of(gram),
                        factor.data, stride_of(factor));
    for (int i = 0; i < factor.rows; ++i) factor.data[i + i * factor.stride] += shift;
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', factor.rows, factor.data,
                               stride_of(factor)) == 0;
  }

  void solve(Matrix factor, Matrix column) override {
    for (const CBLAS_TRANSPOSE form : {CblasNoTrans, CblasTrans}) {
      cblas_dtrsv(CblasColMajor, CblasLower, form, CblasNonUnit, factor.rows, factor.data,
                  stride_of(factor), column.data, 1);
    }
  }

 private:
  int threads_;
  std::size_t block_size_;
};

}  // namespace

std::unique_ptr<newton::Processor> make_newton_processor(int threads, std::size_t block_size) {
  return std::make_unique<CpuProcessor>(threads, block_size);
}

}  // namespace biritz::cpu
