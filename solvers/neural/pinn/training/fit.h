#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "solvers/neural/pinn/ansatz/window.h"

namespace biritz::pinn {

/// Above this loss, networks have not found the solution's shape.
inline constexpr double kResolvedLoss = 1e-5;

/// A window, and all that its training needs to go on with the same bits.
struct Fit {
  Window window;
  int level = 0;           ///< How often it has grown.
  std::int64_t steps = 0;  ///< Since its networks were random.
  double goal = 0;
  bool is_stalled = false;  ///< Its last turn ended short of the goal.

  std::vector<double> optimizer;     ///< What that keeps between steps. Empty before the first.
  std::vector<double> term_weights;  ///< For each of `Terms::list`.
  std::vector<double> mean_squares;  ///< Of each term's residual, in the last steps.
  /// At each step since it last changed size, under today's weights and less the noise of the data.
  std::vector<double> losses;

  /// Of the last few steps.
  [[nodiscard]] double loss() const;
  [[nodiscard]] bool has_reached_goal() const { return loss() <= goal; }
  [[nodiscard]] bool is_resolved() const { return loss() < kResolvedLoss; }
  /// Whether more steps would bring less than another layout.
  [[nodiscard]] bool makes_little_headway() const;
};

void write_fit(const Fit& fit, const std::string& prefix, Archive& archive);
/// Throws InputError if the arrays do not make a fit of this problem.
Fit read_fit(const Pde& pde, const Archive& archive, const std::string& prefix);

}  // namespace biritz::pinn
