#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/loss.h"
#include "engine/network.h"
#include "solvers/problem/problem.h"
#include "solvers/run/run.h"

namespace biritz::pinn {

/// Gauss-Newton or Adam. A stride is one step of the first, or as many of the second as make
/// headway that a loss can show.
class Optimizer {
 public:
  struct State {
    std::vector<double> parameters;
    std::vector<double> memory;  ///< Dampings or moments. Empty means those of a first step.
  };

  Optimizer() = default;
  Optimizer(const Optimizer&) = delete;
  Optimizer& operator=(const Optimizer&) = delete;
  virtual ~Optimizer() = default;

  /// `step` decides the points. Throws InputError if the state does not fit the loss.
  virtual void restore(State state, std::int64_t step) = 0;
  [[nodiscard]] virtual State state() const = 0;
  /// Returns the loss of each term. Throws Divergence if they are not finite.
  virtual std::vector<double> take_stride() = 0;
  /// Says where and how the steps run.
  virtual void describe(Result& result) const = 0;
};

bool trains_by_adam(const Problem& problem);
std::int64_t steps_in_stride(const Problem& problem);

std::unique_ptr<Optimizer> make_optimizer(const Problem& problem, const Loss& loss,
                                          const Weights& start, const SolveOptions& options);

}  // namespace biritz::pinn
