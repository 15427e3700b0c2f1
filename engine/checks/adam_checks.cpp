#include "engine/checks/adam_checks.h"

#include <algorithm>
#include <array>
#include <functional>
#include <future>
#include <utility>

#include "engine/checks/gradient_check.h"
#include "engine/cuda/cuda.h"
#include "engine/machine/step_timing.h"
#include "engine/trainer.h"

namespace biritz::checks {
namespace {

/// Few, since a GPU compiles each for each design. The first two are in y and ∇y alone.
constexpr std::array kAdamCases{"coupled_fourier", "p_laplacian", "direct_tanh", "hessian_fourier"};
/// Adam's first steps are the signs of the gradient, which rounding may flip.
constexpr std::int64_t kWarmUpSteps = 20;
constexpr std::int64_t kComparedSteps = 3;

/// The networks and points of the paper's first example under FCDNN.
Objective full_size_energy() {
  return coupled_objective({.widths = {50, 50, 30, 30, 20},
                            .fourier_scale = 1,
                            .interior_points = 3000,
                            .boundary_points = 500});
}

std::vector<double> change_of(const Tensor& before, const Tensor& after) {
  std::vector<double> change = after.to_vector();
  std::ranges::transform(change, before.to_vector(), change.begin(), std::minus());
  return change;
}

/// A few steps in fp64.
struct ReferenceSteps {
  explicit ReferenceSteps(Objective chosen)
      : objective(std::move(chosen)),
        start(state_after(objective, kWarmUpSteps)),
        end(state_after(objective, kWarmUpSteps + kComparedSteps)) {}

  [[nodiscard]] Trainer trainer_at_start(const TrainingOptions& options) const {
    Trainer trainer(objective.loss, objective.weights, options);
    const auto copy = [](const Tensor& tensor) { return tensor.to({}, DataType::fp64); };
    trainer.restore(
        {start.step, copy(start.parameters), copy(start.first_moment), copy(start.second_moment)});
    return trainer;
  }

  /// The first moment sums the gradients, and the weights show the rest of Adam's rule.
  double error_of(Trainer& trainer) const {
    trainer.advance(kComparedSteps);
    const TrainingState& actual = trainer.state();
    return std::max(relative_error(actual.first_moment.to_vector(), end.first_moment.to_vector()),
                    relative_error(change_of(start.parameters, actual.parameters),
                                   change_of(start.parameters, end.parameters)));
  }

  Objective objective;
  TrainingState start;
  TrainingState end;
};

/// Worked out once, when a check first needs it.
using LazySteps = std::shared_future<ReferenceSteps>;

LazySteps steps_of(std::function<Objective()> make) {
  return std::async(std::launch::deferred,
                    [make = std::move(make)] { return ReferenceSteps(make()); });
}

Measurement try_small(const ReferenceSteps& steps, const Hardware& place,
                      const TrainingOptions& options) {
  const FiniteDifferences differences(steps.objective, steps.start);
  const auto scope = place.enter();
  Trainer trainer = steps.trainer_at_start(options);
  const double gradient_error = differences.error_of(trainer.gradient());
  return {.error = std::max(gradient_error, steps.error_of(trainer))};
}

Measurement try_full_size(const ReferenceSteps& steps, const Hardware& place,
                          const TrainingOptions& options) {
  const auto scope = place.enter();
  Trainer trainer = steps.trainer_at_start(options);
  const auto advance = [&](std::int64_t count) { trainer.advance(count); };
  return {.error = steps.error_of(trainer), .seconds = seconds_per_step(advance, kTimingSeconds)};
}

/// The options for each path of a device.
std::vector<TrainingOptions> paths_of(Device device, int threads) {
  std::vector<TrainingOptions> paths;
  const auto add = [&](const std::string& design, const std::vector<Precision>& precisions) {
    for (const Precision precision : precisions) {
      TrainingOptions& options = paths.emplace_back(checking_options());
      options.device = device;
      options.threads = threads;
      options.design = design;
      options.precision = precision;
    }
  };
  if (device.kind == Device::Kind::cuda) {
    for (const std::string& design : design_names()) add(design, cuda::precisions_of(design));
  } else {
    add("", {Precision::fp32, Precision::fp64});
  }
  return paths;
}

std::string kernels_of(const TrainingOptions& options) {
  return (options.design.empty() ? "fused" : options.design) + "-" + name_of(options.precision);
}

}  // namespace

std::vector<PathCheck> adam_checks(Device device, int threads) {
  std::vector<std::pair<std::string, LazySteps>> small_cases;
  small_cases.reserve(kAdamCases.size());
  for (const char* name : kAdamCases) {
    small_cases.emplace_back(name,
                             steps_of([=] { return objective_named(gradient_cases(), name); }));
  }
  const LazySteps large = steps_of(full_size_energy);

  std::vector<PathCheck> checks;
  for (const Hardware& place : places_on(device)) {
    for (const TrainingOptions& options : paths_of(device, threads)) {
      PathCheck check{
          .path = place.path_of(kernels_of(options)),
          .tolerance = tolerance_of(options.precision),
          .full_size = {"full_size", [=] { return try_full_size(large.get(), place, options); }}};
      for (const auto& named : small_cases) {
        check.small_cases.push_back(
            {named.first, [=] { return try_small(named.second.get(), place, options); }});
      }
      checks.push_back(std::move(check));
    }
  }
  return checks;
}

}  // namespace biritz::checks
