#include "engine/cpu/newton_processor.h"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>

#include "engine/cpu/residuals.h"
#include "engine/device.h"
#include "engine/linalg/dense.h"

namespace biritz::cpu {
namespace {

using newton::Matrix;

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
    cpu::multiply(left, right, result, add, threads_);
  }

  void multiply_by_transpose(Matrix factor, Matrix result, bool add) override {
    cpu::multiply_by_transpose(factor, result, add, threads_);
  }

  bool factorize(Matrix gram, double shift, Matrix factor) override {
    LAPACKE_dlacpy_work(LAPACK_COL_MAJOR, 'L', gram.rows, gram.rows, gram.data,
                        static_cast<int>(gram.stride), factor.data,
                        static_cast<int>(factor.stride));
    for (int i = 0; i < factor.rows; ++i) factor.data[i + i * factor.stride] += shift;
    return factorize_cholesky(factor, threads_);
  }

  void solve(Matrix factor, Matrix column) override {
    for (const CBLAS_TRANSPOSE form : {CblasNoTrans, CblasTrans}) {
      cblas_dtrsv(CblasColMajor, CblasLower, form, CblasNonUnit, factor.rows, factor.data,
                  static_cast<int>(factor.stride), column.data, 1);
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
