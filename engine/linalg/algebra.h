#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "engine/device.h"
#include "engine/ranks/ranks.h"

namespace biritz {

/// A column-major matrix in the memory of some device, which it does not own.
struct MatrixView {
  double* data = nullptr;
  int rows = 0;
  int columns = 0;
  std::int64_t stride = 0;  ///< From one column to the next.
  bool transposed = false;  ///< Whether a product reads it transposed. The sizes stay as stored.

  [[nodiscard]] MatrixView transpose() const { return {data, rows, columns, stride, !transposed}; }
  [[nodiscard]] MatrixView part(std::int64_t row, std::int64_t column, int height,
                                int width) const {
    return {data + row + column * stride, height, width, stride};
  }
};

/// Dense linear algebra in fp64, on matrices in the memory of one device.
class Algebra {
 public:
  Algebra() = default;
  Algebra(const Algebra&) = delete;
  Algebra& operator=(const Algebra&) = delete;
  virtual ~Algebra() = default;

  [[nodiscard]] virtual Device device() const = 0;

  /// Between host and device, either way.
  virtual void copy(double* to, const double* from, std::size_t count) = 0;
  /// Of device memory over the ranks, in place. They are the same in every call.
  virtual void sum(const Ranks& ranks, double* numbers, std::size_t count) = 0;

  /// result = left · right, plus its old value if `add`. `right` is often one column.
  virtual void multiply(MatrixView left, MatrixView right, MatrixView result, bool add) = 0;
  /// The same for the lower triangle of factor · factorᵀ.
  virtual void multiply_by_transpose(MatrixView factor, MatrixView result, bool add) = 0;
  /// Cholesky of the lower triangle of `gram` + shift·I. False if that is not positive definite.
  virtual bool factorize(MatrixView gram, double shift, MatrixView factor) = 0;
  /// Replaces one column b by the x with factor · factorᵀ · x = b.
  virtual void solve(MatrixView factor, MatrixView column) = 0;
};

/// `threads` = 0 means all cores. A GPU's is in engine/cuda/algebra.h.
std::shared_ptr<Algebra> make_cpu_algebra(int threads);

}  // namespace biritz
