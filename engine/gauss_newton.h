#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "engine/divergence.h"
#include "engine/loss.h"
#include "engine/machine/device_policy.h"
#include "engine/network.h"
#include "engine/newton/linear_system.h"
#include "engine/ranks/ranks.h"

namespace biritz {

struct GaussNewtonOptions {
  std::uint64_t seed = 0;  ///< Of the points.
  Device device;
  int threads = 0;  ///< CPU threads; 0 means all cores.
  /// All start from rank 0's weights, and then call every function that is not const together.
  Ranks ranks;
  bool eager = false;  ///< See `TrainingOptions::eager`.
  /// A step that expects to leave less than this share of the loss is taken to be fitting its own
  /// points rather than the problem, and raises the damping. Where the points are too few to settle
  /// the function, as in 100-D, 0.5 does better.
  double least_remainder = 0.03;
  /// A guess at the length of the run. An automatic device keeps a short one on the CPU.
  std::int64_t planned_steps = 100;
  Notify on_note;
};

/// All that a run needs to go on with the same bits.
struct GaussNewtonState {
  std::int64_t step = 0;  ///< The steps done, which is the index of the next one.
  std::vector<double> parameters;
  /// For each group of networks, the damping as a multiple of its loss.
  std::vector<double> dampings;
};

/// Minimises a sum of squares by damped Gauss-Newton (Levenberg-Marquardt) steps, in fp64.
///
/// Networks that no residual trains together form separate groups, which a step updates one after
/// another, in the order in which the loss names them. So `stop_gradient` makes a step cheaper.
///
/// If a GPU fails or gives NaN, the run goes on from its last step where `DevicePolicy` sends it.
class GaussNewton {
 public:
  /// The integrand of each `mean` must be a sum of terms `weight * square(residual)`, whose weights
  /// read no network. Throws std::invalid_argument otherwise.
  GaussNewton(const Loss& loss, const Weights& start, const GaussNewtonOptions& options = {});

  /// Roughly the host memory that one would take. It allocates nothing large to find out.
  static double host_bytes(const Loss& loss, const std::vector<Network>& networks,
                           Device device = {});

  /// Where the steps now run. Never automatic.
  [[nodiscard]] Device device() const { return policy_.device(); }
  /// Which kernels run, such as "cpu-gauss-newton-fp64".
  [[nodiscard]] std::string path() const {
    return name_of(device().kind) + std::string("-gauss-newton-fp64");
  }

  /// The steps done so far.
  [[nodiscard]] std::int64_t step() const { return state_.step; }
  [[nodiscard]] Weights weights() const { return {networks_, state_.parameters}; }
  [[nodiscard]] const GaussNewtonState& state() const { return state_; }
  /// Throws InputError if the state belongs to other networks or another loss.
  void restore(GaussNewtonState state);

  /// Runs one or more steps. Returns the loss that the last one met on its fresh points, before it
  /// fitted them. No step makes the weights infinite or NaN. If the data are, at one of a step's
  /// points, this throws Divergence and stays just before that step.
  double advance(std::int64_t steps = 1);

  /// That loss, by term and with the terms' weights. A residual that trains nothing counts as 0.
  [[nodiscard]] const std::vector<double>& term_losses() const { return term_losses_; }

 private:
  void set_up();
  double take_step();

  std::vector<Network> networks_;
  GaussNewtonOptions options_;
  std::vector<newton::ResidualPlan> groups_;
  DevicePolicy policy_;

  std::vector<newton::LinearSystem> systems_;  ///< By group.
  GaussNewtonState state_;
  std::vector<double> term_losses_;
};

}  // namespace biritz
