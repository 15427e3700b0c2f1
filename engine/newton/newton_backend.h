#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "engine/linalg/algebra.h"
#include "engine/newton/residual_plan.h"

// What Gauss-Newton needs of a device. All numbers are fp64.
namespace biritz::newton {

/// The outputs of one plan at each of their points, and their derivatives.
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

  /// Output after output, one number for each point. They go to the host or to the device.
  virtual void evaluate(PointRange points, double* values) = 0;
  /// Overwrites `jacobian`, which has a row for each of those numbers and a column for each
  /// unknown.
  virtual void differentiate(PointRange points, MatrixView jacobian) = 0;
};

struct NewtonBackend {
  std::shared_ptr<Algebra> algebra;
  /// The most numbers in a block of the Jacobian. The bits of a run depend on it.
  std::size_t block_size = 0;

  std::function<std::unique_ptr<Residuals>(const ResidualPlan&, std::uint64_t seed)> prepare;
};

/// A GPU's kernels are checked against the CPU. With `eager` it records no graphs.
NewtonBackend make_backend(Device device, int threads, bool eager = false);

/// For a plan that is only evaluated, and so needs no algebra.
std::unique_ptr<Residuals> make_residuals(const ResidualPlan& plan, std::uint64_t seed,
                                          Device device, int threads);

/// The sum of each output over the points.
std::vector<double> sums_over(PointRange points, const ResidualPlan& plan, Residuals& residuals);

}  // namespace biritz::newton
