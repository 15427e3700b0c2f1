#include "solvers/ritz/recipe.h"

#include <algorithm>
#include <cmath>

#include "engine/schedule.h"

namespace biritz {
namespace {

constexpr std::int64_t kDefaultSteps = 10000;
constexpr double kDefaultLearningRate = 5e-3;
constexpr double kDefaultDecay = 0.01;
constexpr std::int64_t kTestsInARun = 100;

std::vector<int> default_widths(int dimension, Method method) {
  const int width = dimension <= 2 ? 32 : std::clamp(16 * dimension, 48, 64);
  return {is_fourier(method) ? width : 2 * width, width, width, width};
}

std::vector<double> frequencies(const Problem& problem, Method method, int units) {
  const SolverSettings& settings = problem.solver;
  // A unit's wave number grows with the square root of the dimension, and a solution's need not.
  const double usual = 2 / std::sqrt(problem.dimension() / 2.0);
  const double scale = settings.fourier_scale.of(method).value_or(usual);
  std::vector<double> result(units);
  for (int unit = 0; unit < units; ++unit) {
    result[unit] =
        scale * (settings.frequencies ? (*settings.frequencies)[unit % settings.frequencies->size()]
                                      : 0.25 * (1 + unit % 40));
  }
  return result;
}

Expr penalty_schedule(const Problem& problem, std::int64_t steps) {
  const SolverSettings& settings = problem.solver;
  // A penalty lets u slip by its slope over 2γ, and slopes are steeper where the domain is thin.
  const double thinness =
      problem.domain.boundary_to_volume() * problem.domain.size() / (2 * problem.dimension());
  const double initial = settings.penalty.value_or(5 * thinness);
  // Softer than the paper's, which stalls a run that is a tenth as long as the paper's.
  std::vector<double> values =
      settings.penalty_factors.value_or(std::vector<double>{2, 8, 32, 100});
  std::vector<double> starts = settings.penalty_stages.value_or(std::vector<double>{0.3, 0.5, 0.7});
  for (double& value : values) value *= initial;
  for (double& start : starts) start *= static_cast<double>(steps);
  return piecewise_constant(values, starts);
}

/// Even at the last learning rate, sampling noise makes the error wander by a factor of five.
std::vector<std::int64_t> averaged_steps(const SolverSettings& settings, std::int64_t steps) {
  constexpr int kMostSnapshots = 100;
  const auto span =
      static_cast<std::int64_t>(settings.averaging.value_or(0.1) * static_cast<double>(steps));
  const std::int64_t count = std::clamp<std::int64_t>(span, 1, kMostSnapshots);
  std::vector<std::int64_t> result(count);
  for (std::int64_t i = 0; i < count; ++i) result[i] = steps - (count - 1 - i) * span / count;
  return result;
}

Adam make_adam(const SolverSettings& settings, std::int64_t steps) {
  const Adam usual;
  const double decay = settings.learning_rate_decay.value_or(kDefaultDecay);
  return {.learning_rate = exponential_decay(settings.learning_rate.value_or(kDefaultLearningRate),
                                             std::pow(decay, 1 / static_cast<double>(steps))),
          .beta1 = settings.beta1.value_or(usual.beta1),
          .beta2 = settings.beta2.value_or(usual.beta2),
          .epsilon = settings.epsilon.value_or(usual.epsilon)};
}

}  // namespace

Recipe make_recipe(const Problem& problem, Method method) {
  const SolverSettings& settings = problem.solver;
  const int dimension = problem.dimension();
  const std::int64_t steps = settings.steps.value_or(kDefaultSteps);
  const std::vector<int> widths =
      settings.widths.of(method).value_or(default_widths(dimension, method));
  // A shortened run still gets a curve worth plotting.
  const std::int64_t usual_test_every =
      std::max(steps / kTestsInARun, std::clamp<std::int64_t>(steps / 10, 1, 50));
  return {.widths = widths,
          .frequencies = frequencies(problem, method, widths.front()),
          .interior_points = settings.interior_points.value_or(std::min(1000 * dimension, 4000)),
          .boundary_points = settings.boundary_points.value_or(std::min(250 * dimension, 2000)),
          .steps = steps,
          .test_every = settings.test_every.value_or(usual_test_every),
          .averaged_steps = averaged_steps(settings, steps),
          .adam = make_adam(settings, steps),
          .penalty = penalty_schedule(problem, steps)};
}

}  // namespace biritz
