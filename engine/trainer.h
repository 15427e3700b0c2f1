#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/divergence.h"
#include "engine/loss.h"
#include "engine/machine/device_policy.h"
#include "engine/network.h"
#include "engine/newton/newton_backend.h"
#include "engine/plan/backend.h"
#include "engine/plan/plan.h"

namespace biritz {

/// Minimises a loss with Adam on one device, or on one for each of `TrainingOptions::ranks`. Those
/// all start from rank 0's weights, and then call every function that is not const together.
///
/// If a GPU fails or gives NaN, the run goes on from its last state where `DevicePolicy` sends it.
class Trainer {
 public:
  /// Called between steps with the last step's loss. Returning false on any rank pauses the run.
  using Observer = std::function<bool(double loss)>;

  Trainer(const Loss& loss, const Weights& start, const TrainingOptions& options);

  /// Roughly the host memory that a trainer would take. It allocates nothing large to find out.
  static double host_bytes(const Loss& loss, const std::vector<Network>& networks,
                           const TrainingOptions& options);

  /// Compiles into the cache the GPU kernels that such a trainer would begin with, if any. Another
  /// may train meanwhile.
  static void compile_ahead(const Loss& loss, const std::vector<Network>& networks,
                            TrainingOptions options);

  /// Where the steps now run. Never automatic.
  [[nodiscard]] Device device() const { return policy_.device(); }
  /// The name of the CUDA design. Empty on the CPU.
  [[nodiscard]] std::string design() const { return policy_.design(); }
  /// Which kernels run, such as "cpu-fused-fp32".
  [[nodiscard]] std::string path() const { return path_; }
  /// The floating-point operations of the matrix products that one step needs.
  [[nodiscard]] double step_flops() const { return product_flops(plan_); }

  /// The steps done so far.
  [[nodiscard]] std::int64_t step() const { return state_.step; }
  [[nodiscard]] Weights weights() const;
  [[nodiscard]] const TrainingState& state() const { return state_; }
  /// Throws InputError if the state belongs to networks of another size.
  void restore(TrainingState state);

  /// At the current weights, on the points of the next step.
  LossGradient gradient();

  /// The loss by term, with the terms' weights, there too. It takes a forward pass in fp64.
  std::vector<double> term_losses();

  /// Runs one or more steps, and returns the loss of the last. If it throws Divergence, the trainer
  /// is left just before the step that failed.
  double advance(std::int64_t steps);

  /// The training loop: runs until `last_step` steps are done. It calls the observer about five
  /// times a second, after every multiple of `period` steps, and at the end.
  void train(std::int64_t last_step, std::int64_t period, const Observer& observer);

 private:
  /// Asked again on a new back end: the CPU may need minutes for a GPU's stride.
  using StepCount = std::function<std::int64_t()>;

  void start_backend();
  /// `work` may be run again, on a new back end that has `state_`.
  void on_device(const std::function<void()>& work);
  /// Keeps the new state only if it is finite.
  bool try_advance(std::int64_t steps, double& loss);
  double advance_by(const StepCount& steps_left);

  Loss loss_;
  std::vector<Network> networks_;
  Plan plan_;
  TrainingOptions options_;
  DevicePolicy policy_;
  std::unique_ptr<Backend> backend_;
  std::string path_;
  // For `term_losses`, made when it is first called.
  newton::ResidualPlan means_plan_;
  std::unique_ptr<newton::Residuals> means_;
  TrainingState state_;
  std::int64_t stride_ = 1;  ///< The steps that fill the time between two calls of an observer.
};

}  // namespace biritz
