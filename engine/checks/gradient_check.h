#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/checks/gradient_cases.h"
#include "engine/plan/backend.h"

namespace biritz::checks {

/// One CPU thread and the seed that the functions below use. Set the device and precision on it.
TrainingOptions checking_options();

/// After this many fp64 Adam steps on the CPU. 0 gives the start.
TrainingState state_after(const Objective& objective, std::int64_t steps);

/// ‖actual − expected‖ / ‖expected‖, and infinity if that is NaN, so that no bound passes it.
double relative_error(std::span<const double> actual, std::span<const double> expected);

/// For the relative error of a gradient that is not a small difference of large sums. In mixed
/// precision that is ten roundings to 11 bits, and in fp64 the error of the differences.
double tolerance_of(Precision precision);

/// Central differences of the fp64 loss, with all that is under `stop_gradient` held still.
class FiniteDifferences {
 public:
  /// Takes every parameter, or `limit` of them, evenly spread, if there are more.
  FiniteDifferences(const Objective& objective, const TrainingState& state,
                    std::size_t limit = 700);

  [[nodiscard]] double loss() const { return loss_; }
  [[nodiscard]] double error_of(std::span<const double> gradient) const;
  /// The larger of the errors of the two.
  [[nodiscard]] double error_of(const LossGradient& actual) const;

 private:
  double loss_ = 0;
  std::vector<std::size_t> indices_;
  std::vector<double> slopes_;
};

}  // namespace biritz::checks
