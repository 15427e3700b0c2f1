#include "solvers/neural/energy/recipe.h"

#include <algorithm>
#include <cmath>

#include "engine/schedule.h"
#include "solvers/neural/energy/checkpoint.h"

namespace biritz {
namespace {

constexpr std::int64_t kDefaultSteps = 10000;
constexpr double kHighestRate = 1.5e-2;
constexpr double kStepsAtHighestRate = 4000;
constexpr double kDefaultWarmup = 0.05;
constexpr double kDefaultDecay = 0.01;
constexpr double kPenaltyRise = 0.9;  ///< It ends where the averaging of the weights begins.
constexpr std::int64_t kTestsInARun = 100;

/// Rises evenly to 1 over this first fraction of the run, and stays there.
Expr ramp(double fraction, std::int64_t steps) {
  return min((step_index() + 1) / std::max(1.0, fraction * static_cast<double>(steps)), Expr(1.0));
}

std::vector<int> default_widths(int dimension, NetworkMethod method) {
  const int width = dimension <= 2 ? 32 : std::clamp(16 * dimension, 48, 64);
  return {method.is_fourier ? width : 2 * width, width, width, width};
}

std::vector<double> frequencies(const Problem& problem, NetworkMethod method, int units) {
  const SolverSettings& settings = problem.solver;
  // A unit's wave number grows with the square root of the dimension, and a solution's need not.
  const double usual = 2 / std::sqrt(problem.dimension() / 2.0);
  const double scale = settings.fourier_scale.of(method.name).value_or(usual);
  std::vector<double> result(units);
  for (int unit = 0; unit < units; ++unit) {
    result[unit] =
        scale * (settings.frequencies ? (*settings.frequencies)[unit % settings.frequencies->size()]
                                      : 0.25 * (1 + unit % 40));
  }
  return result;
}

/// How far γ rises in a run. Too low, it lets u slip by ∂ₙu/2γ. Too high, it shrinks u to hide what
/// the network cannot fit on the boundary. Longer runs and Fourier layers fit more, and a
/// boundary in many dimensions is far harder to fit.
double penalty_growth(int dimension, NetworkMethod method, std::int64_t steps) {
  const double by_dimension = std::pow(3.0 / std::clamp(dimension, 3, 8), 3);
  const double by_length = (method.is_fourier ? 6 : 2.4) * std::sqrt(static_cast<double>(steps));
  return std::max(1.0, by_dimension * by_length);
}

Expr penalty_schedule(const Problem& problem, NetworkMethod method, const AdamSettings& settings,
                      std::int64_t steps) {
  // A penalty lets u slip by its slope over 2γ, and slopes are steeper where the domain is thin.
  const double thinness =
      problem.domain.boundary_to_volume() * problem.domain.size() / (2 * problem.dimension());
  const double initial = settings.penalty.value_or(5 * thinness);
  if (!settings.penalty_factors || !settings.penalty_stages) {
    // A network learns its shape while γ is low, so the highest values come late.
    const double growth = penalty_growth(problem.dimension(), method, steps);
    return initial * exp(std::log(growth) * ramp(kPenaltyRise, steps));
  }
  std::vector<double> values = *settings.penalty_factors;
  std::vector<double> starts = *settings.penalty_stages;
  for (double& value : values) value *= initial;
  for (double& start : starts) start *= static_cast<double>(steps);
  return piecewise_constant(values, starts);
}

/// Even at the last learning rate, sampling noise makes the error wander by a factor of five.
std::vector<std::int64_t> averaged_steps(const AdamSettings& settings, std::int64_t steps) {
  constexpr int kMostSnapshots = 100;
  const auto span =
      static_cast<std::int64_t>(settings.averaging.value_or(0.1) * static_cast<double>(steps));
  const std::int64_t count = std::clamp<std::int64_t>(span, 1, kMostSnapshots);
  std::vector<std::int64_t> result(count);
  for (std::int64_t i = 0; i < count; ++i) result[i] = steps - (count - 1 - i) * span / count;
  return result;
}

Expr rate_schedule(const AdamSettings& settings, std::int64_t steps) {
  const auto length = static_cast<double>(steps);
  // Short runs take as high a rate as trains safely. Longer ones can afford less noise.
  const double usual = kHighestRate * std::min(1.0, std::sqrt(kStepsAtHighestRate / length));
  const double decay = settings.learning_rate_decay.value_or(kDefaultDecay);
  const Expr rate =
      exponential_decay(settings.learning_rate.value_or(usual), std::pow(decay, 1 / length));
  // A rate that the file states holds from the first step.
  const double warmup = settings.warmup.value_or(settings.learning_rate ? 0 : kDefaultWarmup);
  return warmup > 0 ? rate * ramp(warmup, steps) : rate;
}

Adam make_adam(const AdamSettings& settings, std::int64_t steps) {
  const Adam usual;
  // The first gradients are the largest by far, and would hold back all of a short run. So the
  // second moment forgets within a twentieth of the run.
  const double beta2 = std::clamp(1 - 20 / static_cast<double>(steps), usual.beta1, usual.beta2);
  return {.learning_rate = rate_schedule(settings, steps),
          .beta1 = settings.beta1.value_or(usual.beta1),
          .beta2 = settings.beta2.value_or(beta2),
          .epsilon = settings.epsilon.value_or(usual.epsilon)};
}

}  // namespace

Recipe make_recipe(const Problem& problem, NetworkMethod method, const Archive* resumed) {
  const SolverSettings& settings = problem.solver;
  const AdamSettings own = with_defaults_of(resumed, settings.own<AdamSettings>());
  const int dimension = problem.dimension();
  const std::int64_t steps = settings.steps.value_or(kDefaultSteps);
  const std::vector<int> widths =
      settings.widths.of(method.name).value_or(default_widths(dimension, method));
  // A shortened run still gets a curve worth plotting.
  const std::int64_t usual_test_every =
      std::max(steps / kTestsInARun, std::clamp<std::int64_t>(steps / 10, 1, 50));
  return {.widths = widths,
          .frequencies = frequencies(problem, method, widths.front()),
          .interior_points = settings.interior_points.value_or(std::min(1000 * dimension, 4000)),
          .boundary_points = settings.boundary_points.value_or(std::min(250 * dimension, 2000)),
          .spreads_points = own.spreads_points.value_or(true),
          .steps = steps,
          .test_every = settings.test_every.value_or(usual_test_every),
          .averaged_steps = averaged_steps(own, steps),
          .adam = make_adam(own, steps),
          .penalty = penalty_schedule(problem, method, own, steps)};
}

}  // namespace biritz
