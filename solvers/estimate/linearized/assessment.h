#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "solvers/neural/pinn/ansatz/time_window.h"
#include "solvers/problem/problem.h"

namespace biritz {

struct AssessmentOptions {
  std::uint64_t seed = 0;
  int threads = 0;
  double tolerance = 0;  ///< Only `Assessment::is_final` and the cause depend on it.
};

/// How far an answer to a `Pde` is from its solution. It errs on the high side.
struct Assessment {
  /// Relative L2, over all windows and all fields but the auxiliary ones. Infinite if the answer is
  /// not finite.
  double error = 0;
  /// The part of `error` that the noise of the data leaves, which no training removes.
  double error_from_noise = 0;
  /// The largest relative error of a trained constant, apart from the noise.
  double error_of_parameters = 0;
  /// The largest error of a field beside its own standard deviation, apart from the noise. `error`
  /// says little of a small field beside a large one, or of a small change on a large constant.
  double error_of_variation = 0;
  std::string least_resolved_field;  ///< The one that has it.
  std::vector<double> deviations;    ///< Of each of `Pde::parameters`: noise and error together.
  std::vector<double>
      window_shares;  ///< Of the squared error, by the window whose residuals cause it.
  /// A sentence on what holds the error up: the term that is stuck, a missing condition, the noise.
  std::string cause;
  /// Whether the cause lies in the problem, so that more training is of no use.
  bool is_final = false;

  /// The least tolerance that the answer meets.
  [[nodiscard]] double worst_error() const;
  /// How it misses this one, as in "an estimated error of 0.2, which is over 0.1".
  [[nodiscard]] std::string shortfall(double tolerance) const;
};

/// It reads neither `exact` nor a reference.
Assessment assess(const Problem& problem, std::span<const TimeWindow> windows,
                  const AssessmentOptions& options);

}  // namespace biritz
