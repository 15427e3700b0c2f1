#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "solvers/neural/pinn/loss/window_loss.h"
#include "solvers/neural/pinn/training/fit.h"
#include "solvers/neural/pinn/training/optimizers.h"

namespace biritz::pinn {

/// Counts the steps of a run, reports them, and stops the run while there is still time to judge
/// it.
class Pace {
 public:
  Pace(const Problem& problem, Run& run) : problem_(problem), run_(run) {}

  [[nodiscard]] Run& run() const { return run_; }
  [[nodiscard]] bool has_steps_left() const {
    return step < problem_.solver.steps.value_or(step + 1);
  }

  /// Returns the loss of each term. Throws Stopped.
  std::vector<double> take_stride(Optimizer& optimizer);
  /// Adds a row to the history, if one is due.
  void record(double loss);

  std::int64_t step = 0;
  double seconds_to_judge = 0;

 private:
  const Problem& problem_;
  Run& run_;
  double stride_seconds_ = 0;
};

/// Trains one window, a round at a time. A round weighs the terms if that is due, draws points by
/// the residuals, and takes ten strides. What it gives depends on the fit alone.
class Rounds {
 public:
  /// The fits of all rounds have this one's span, layout, scales and level.
  Rounds(const Problem& problem, Terms terms, const Fit& fit, Pace& pace);

  /// Throws Divergence if the residuals are not finite on one set of points after another.
  [[nodiscard]] Fit after_round(Fit fit);

 private:
  void weigh(Fit& fit) const;
  std::vector<double> take_stride(Fit& fit);

  const Problem& problem_;
  Terms terms_;
  Pace& pace_;
  WindowLoss loss_;
  std::unique_ptr<Optimizer> optimizer_;
};

/// The weighted sum of the mean squares, less what the noise of the data explains.
double loss_above_noise(const Terms& terms, std::span<const double> weights,
                        std::span<const double> mean_squares);

}  // namespace biritz::pinn
