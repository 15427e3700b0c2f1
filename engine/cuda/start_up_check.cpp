#include "engine/cuda/start_up_check.h"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>
#include <vector>

#include "engine/cpu_backend.h"
#include "engine/cuda/backend.h"

namespace biritz::cuda {
namespace {

/// More than the largest block takes.
constexpr std::int64_t kCheckedPoints = 150;
/// Far above rounding, which gives 1e-3 in mixed precision, and far below a wrong index or sum.
constexpr double kCheckTolerance = 0.03;

/// Untrained weights, whatever the run starts from: near a minimum the gradient is a small
/// difference of large sums, and rounding would look like a fault.
std::vector<double> untrained_parameters(const Plan& plan) {
  std::vector<Network> networks;
  for (const PlannedNetwork& network : plan.networks) {
    std::vector<int> widths(network.shape.layers.size() - 1);
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = network.shape.layers[i].units;
    networks.emplace_back(network.shape.dimension(), widths, network.shape.frequencies);
  }
  return initial_weights(networks, 0).parameters;
}

struct Comparison {
  Comparison(const std::vector<double>& actual, const std::vector<double>& expected) {
    for (std::size_t i = 0; i < expected.size(); ++i) {
      distance = std::hypot(distance, actual[i] - expected[i]);
      length = std::hypot(length, expected[i]);
    }
  }

  /// Data that are not finite are the training loop's to report.
  [[nodiscard]] bool agrees() const {
    return distance <= kCheckTolerance * length || !std::isfinite(length);
  }

  double distance = 0;
  double length = 0;
};

}  // namespace

double check_against_cpu(const std::shared_ptr<Runtime>& runtime, const Plan& plan,
                         const TrainingOptions& options) {
  const TrainingState start = initial_state(untrained_parameters(plan));
  const auto device = make_backend_on(runtime, plan, options, kCheckedPoints);
  const auto cpu = make_cpu_backend(
      with_fewer_points(plan, kCheckedPoints),
      {.seed = options.seed, .precision = Precision::fp64, .threads = options.threads});
  device->restore(start);
  cpu->restore(start);
  const LossGradient actual = device->gradient();
  const LossGradient expected = cpu->gradient();

  const Comparison gradients(actual.gradient, expected.gradient);
  // A loss may be near 0 by chance, so its slope helps to set its scale.
  const Comparison losses({actual.loss, gradients.length}, {expected.loss, gradients.length});
  if (gradients.agrees() && losses.agrees()) return gradients.distance / gradients.length;
  throw std::runtime_error(fmt::format(
      "the GPU kernels ({}) disagree with the CPU on this loss: its value is {:.6g} against "
      "{:.6g}, "
      "and its gradient is off by {:.2g} of its length. If the problem's numbers are very large or "
      "very small, use a higher precision; otherwise use the CPU",
      device->path(), actual.loss, expected.loss, gradients.distance / gradients.length));
}

void check_replay(const std::shared_ptr<Runtime>& runtime, const Plan& plan,
                  TrainingOptions options) {
  constexpr int kSteps = 4;
  const TrainingState start = initial_state(untrained_parameters(plan));
  // The first moment sums the gradients of all the steps.
  const auto first_moment = [&](bool eager) {
    options.eager = eager;
    const auto device = make_backend_on(runtime, plan, options, kCheckedPoints);
    device->restore(start);
    device->advance(kSteps);
    return device->state().first_moment.to_vector();
  };
  const std::vector<double> expected = first_moment(true);
  if (Comparison(first_moment(false), expected).agrees()) return;
  throw std::runtime_error(
      "the GPU gives other results for steps in a CUDA graph than for the same steps one by one; "
      "launch them eagerly, or use the CPU");
}

}  // namespace biritz::cuda
