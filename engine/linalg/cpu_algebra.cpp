#include <cblas.h>
#include <lapacke.h>

#include <algorithm>

#include "engine/linalg/algebra.h"
#include "engine/linalg/dense.h"

namespace biritz {
namespace {

class CpuAlgebra final : public Algebra {
 public:
  explicit CpuAlgebra(int threads) : threads_(resolve_threads(threads)) {}

  [[nodiscard]] Device device() const override { return {}; }

  void copy(double* to, const double* from, std::size_t count) override {
    std::copy_n(from, count, to);
  }

  void sum(const Ranks& ranks, double* numbers, std::size_t count) override {
    ranks.sum({numbers, count});
  }

  void multiply(MatrixView left, MatrixView right, MatrixView result, bool add) override {
    cpu::multiply(left, right, result, add, threads_);
  }

  void multiply_by_transpose(MatrixView factor, MatrixView result, bool add) override {
    cpu::multiply_by_transpose(factor, result, add, threads_);
  }

  bool factorize(MatrixView gram, double shift, MatrixView factor) override {
    LAPACKE_dlacpy_work(LAPACK_COL_MAJOR, 'L', gram.rows, gram.rows, gram.data,
                        static_cast<int>(gram.stride), factor.data,
                        static_cast<int>(factor.stride));
    for (int i = 0; i < factor.rows; ++i) factor.data[i + i * factor.stride] += shift;
    return cpu::factorize_cholesky(factor, threads_);
  }

  void solve(MatrixView factor, MatrixView column) override {
    for (const CBLAS_TRANSPOSE form : {CblasNoTrans, CblasTrans}) {
      cblas_dtrsv(CblasColMajor, CblasLower, form, CblasNonUnit, factor.rows, factor.data,
                  static_cast<int>(factor.stride), column.data, 1);
    }
  }

 private:
  int threads_;
};

}  // namespace

std::shared_ptr<Algebra> make_cpu_algebra(int threads) {
  return std::make_shared<CpuAlgebra>(threads);
}

}  // namespace biritz
