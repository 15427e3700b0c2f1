#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/device.h"
#include "engine/graph/expr.h"
#include "engine/ranks/ranks.h"
#include "engine/tensor.h"

namespace biritz {

struct Adam {
  Expr learning_rate = 1e-3;  ///< A number or a schedule.
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
};

struct TrainingOptions {
  Adam adam;
  std::uint64_t seed = 0;  ///< Of the points.
  Device device;
  Precision precision = Precision::automatic;
  int threads = 0;  ///< CPU threads; 0 means all cores.
  /// Launches CUDA kernels one by one instead of replaying a graph, for profilers.
  bool eager = false;
  /// Each takes its share of the points. All of them make the same calls with the same loss.
  Ranks ranks;
  /// On a GPU, the only CUDA design to use, such as "layered". Empty leaves the choice to the rule.
  std::string design;
  /// Goes before the rule's choice if it serves. A resumed run keeps its bits in this way.
  std::string preferred_design;
  /// The length of the whole run, if known. An automatic device keeps a short one on the CPU.
  std::optional<std::int64_t> planned_steps;
  Notify on_note;
};

/// All that a run needs to go on with the same bits. The tensors are on the CPU.
struct TrainingState {
  std::int64_t step = 0;  ///< The steps done, which is the index of the next one.
  Tensor parameters;
  Tensor first_moment;
  Tensor second_moment;
  /// What else the back end adapts as it runs, such as loss scales. Empty at the start. A back end
  /// that finds another's numbers here starts its own afresh.
  std::vector<double> adaptive;
};

/// Before the first step.
TrainingState initial_state(std::span<const double> parameters);

struct LossGradient {
  double loss = 0;
  std::vector<double> gradient;
};

/// Executes one plan on one device. `restore` comes first.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Which kernels run, such as "cpu-fused-fp32".
  [[nodiscard]] virtual std::string path() const = 0;

  /// Takes tensors of either data type.
  virtual void restore(const TrainingState& state) = 0;
  [[nodiscard]] virtual TrainingState state() const = 0;

  /// At the current parameters, on the points of the next step. Changes no parameter or moment.
  virtual LossGradient gradient() = 0;

  /// Runs one or more whole steps (sampling, gradient, Adam), waits for them, and returns the loss
  /// of the last. How a run is cut into calls does not change its bits.
  virtual double advance(std::int64_t steps) = 0;
};

}  // namespace biritz
