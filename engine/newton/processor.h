#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/newton/residual_plan.h"
#include "engine/ranks/ranks.h"

// What Gauss-Newton needs of a device. All numbers are fp64.
namespace biritz::newton {

/// A column-major matrix in the device's memory, which it does not own.
struct Matrix {
  double* data = nullptr;
  int rows = 0;
  int columns = 0;
  std::int64_t stride = 0;  ///< From one column to the next.
  bool transposed = false;  ///< Whether a product reads it transposed. The sizes stay as stored.

  [[nodiscard]] Matrix transpose() const { return {data, rows, columns, stride, !transposed}; }
  [[nodiscard]] Matrix part(std::int64_t row, std::int64_t column, int height, int width) const {
    return {data + row + column * stride, height, width, stride};
  }
};

/// Some neighbouring points of one term of a `ResidualPlan`.
struct PointRange {
  int term = 0;
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// The residuals of one plan, and their derivatives.
class Residuals {
 public:
  Residuals() = default;
  Residuals(const Residuals&) = delete;
  Residuals& operator=(const Residuals&) = delete;
  virtual ~Residuals() = default;

  /// The other calls work on this step's points, until the next draw.
  virtual void draw(std::int64_t step) = 0;
  /// All of the plan's, from host memory.
  virtual void set_parameters(std::span<const double> parameters) = 0;

  /// One number for each point, to host memory.
  virtual void evaluate(PointRange points, double* values) = 0;
  /// Overwrites `jacobian`, which has a row for each point and a column for each unknown.
  virtual void differentiate(PointRange points, Matrix jacobian) = 0;
};

class Processor {
 public:
  using Memory = std::shared_ptr<double>;

  Processor() = default;
  Processor(const Processor&) = delete;
  Processor& operator=(const Processor&) = delete;
  virtual ~Processor() = default;

  /// Which kernels run, such as "cpu-gauss-newton-fp64".
  [[nodiscard]] virtual std::string path() const = 0;
  /// The most numbers in a block of the Jacobian. The bits of a run depend on it.
  [[nodiscard]] virtual std::size_t block_size() const = 0;

  /// The plan must outlive the result.
  virtual std::unique_ptr<Residuals> prepare(const ResidualPlan& plan, std::uint64_t seed) = 0;

  virtual Memory allocate(std::size_t count) = 0;
  /// Between host and device, either way.
  virtual void copy(double* to, const double* from, std::size_t count) = 0;

  /// Of device memory over the ranks, in place. They are the same in every call.
  virtual void sum(const Ranks& ranks, double* numbers, std::size_t count) = 0;

  /// result = left · right, plus its old value if `add`. `right` is often one column.
  virtual void multiply(Matrix left, Matrix right, Matrix result, bool add) = 0;
  /// The same for the lower triangle of factor · factorᵀ.
  virtual void multiply_by_transpose(Matrix factor, Matrix result, bool add) = 0;
  /// Cholesky of the lower triangle of `gram` + shift·I. False if that is not positive definite.
  virtual bool factorize(Matrix gram, double shift, Matrix factor) = 0;
  /// Replaces one column b by the x with factor · factorᵀ · x = b.
  virtual void solve(Matrix factor, Matrix column) = 0;
};

}  // namespace biritz::newton
