#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/loss.h"
#include "engine/network.h"
#include "engine/newton/residual_rows.h"

namespace biritz {

struct LinearizationOptions {
  std::uint64_t seed = 0;  ///< With `step`, it names the points as it does for `GaussNewton`.
  std::int64_t step = 0;
  int threads = 0;  ///< 0 means all cores.
};

/// The residuals r of a loss that `GaussNewton` takes, for which |r|² is the loss, and their
/// Jacobian in all the parameters. It runs on the CPU, on one draw of the points.
///
/// For any expression e, the rows of `mean(square(e), points)` are e / √count.
class Linearization {
 public:
  Linearization(const Loss& loss, const Weights& weights, const LinearizationOptions& options = {});

  /// Term after term. Within a term they run through the points for its first square, and so on.
  [[nodiscard]] const std::vector<double>& residuals() const { return residuals_; }
  /// Those of term k start at entry k, and end before entry k + 1.
  [[nodiscard]] const std::vector<std::int64_t>& first_rows() const { return first_rows_; }

  /// Column-major, with a row for each residual and a column for each parameter.
  std::vector<double> jacobian();

 private:
  std::unique_ptr<const newton::ResidualPlan> plan_;  ///< Stays in its place for `rows_`.
  newton::ResidualRows rows_;
  std::vector<double> residuals_;
  std::vector<std::int64_t> first_rows_;
};

}  // namespace biritz
