#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "engine/newton/newton_backend.h"
#include "engine/tensor.h"

namespace biritz::newton {

/// `Residuals` by the rows that `ResidualPlan::rows` counts: the outputs of a summed set are added
/// up over its points.
class ResidualRows {
 public:
  /// The plan must outlive this.
  ResidualRows(const ResidualPlan& plan, const NewtonBackend& backend, std::uint64_t seed);

  void draw(std::int64_t step) { residuals_->draw(step); }
  void set_parameters(std::span<const double> parameters) {
    residuals_->set_parameters(parameters);
  }

  /// To host memory.
  void evaluate(PointRange points, double* values);
  void differentiate(PointRange points, MatrixView jacobian);

 private:
  const ResidualPlan& plan_;
  std::shared_ptr<Algebra> algebra_;
  std::unique_ptr<Residuals> residuals_;
  int points_at_once_ = 0;  ///< Of a summed set.
  Tensor addends_;          ///< The rows of those points.
  Tensor ones_;
};

}  // namespace biritz::newton
