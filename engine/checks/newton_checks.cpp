#include "engine/checks/newton_checks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "engine/checks/gradient_check.h"
#include "engine/gauss_newton.h"
#include "engine/machine/step_timing.h"

namespace biritz::checks {
namespace {

/// The first has fewer residuals than unknowns, and the second more.
constexpr std::array kNewtonCases{"chain_with_skips", "chain_with_many_points", "joint_fourier",
                                  "composed_periodic_tanh"};
constexpr double kCheckedDamping = 0.3;
constexpr std::uint64_t kResidualSeed = 7;
/// Each costs two passes over the points. A fault in any other shows in these too, through Jx.
constexpr std::size_t kMostEquations = 100;

double inner(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// J · direction.
std::vector<double> differenced_product(newton::LinearSystem& system,
                                        std::span<const double> parameters,
                                        std::span<const double> direction) {
  const double shift = 1e-6 / std::sqrt(inner(direction, direction));
  const auto residuals_after = [&](double length) {
    std::vector<double> moved(parameters.begin(), parameters.end());
    for (std::size_t i = 0; i < direction.size(); ++i) moved[i] += length * direction[i];
    return system.residuals_at(moved);
  };
  std::vector<double> slopes = residuals_after(shift);
  std::ranges::transform(slopes, residuals_after(-shift), slopes.begin(),
                         [=](double above, double below) { return (above - below) / (2 * shift); });
  return slopes;
}

/// Empty if the factorisation fails.
std::vector<double> damped_step_at(const Hardware& place, int threads,
                                   const newton::ResidualPlan& group,
                                   std::span<const double> parameters) {
  const auto scope = place.enter();
  newton::LinearSystem system(group, newton::make_backend(place.device, threads), kResidualSeed);
  system.draw(0);
  const std::vector<double> residuals = system.residuals_at(parameters);
  system.linearize_at(parameters);
  return system.factorize(kCheckedDamping) ? system.solve(residuals) : std::vector<double>();
}

/// That of JᵀJx + λx against Jᵀr.
double error_of_step(std::span<const double> step, int threads, const newton::ResidualPlan& group,
                     std::span<const double> parameters) {
  if (step.empty()) return INFINITY;
  newton::LinearSystem system(group, newton::make_backend({}, threads), kResidualSeed);
  system.draw(0);
  const std::vector<double> residuals = system.residuals_at(parameters);
  const std::vector<double> explained = differenced_product(system, parameters, step);
  std::vector<double> left;
  std::vector<double> right;
  const std::size_t count = std::min(kMostEquations, step.size());
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t unknown = i * step.size() / count;
    const std::vector<double> column = differenced_column(system, parameters, unknown);
    left.push_back(inner(column, explained) + kCheckedDamping * step[unknown]);
    right.push_back(inner(column, residuals));
  }
  return relative_error(left, right);
}

double error_of_steps(const Objective& objective, const Hardware& place, int threads) {
  double error = 0;
  for (const auto& group : newton::plan_residuals(objective.loss, objective.weights.networks)) {
    const std::vector<double> parameters = parameters_of(group, objective.weights.parameters);
    const std::vector<double> step = damped_step_at(place, threads, group, parameters);
    error = std::max(error, error_of_step(step, threads, group, parameters));
  }
  return error;
}

Measurement try_full_size_chain(const Hardware& place, int threads) {
  const Objective objective = strong_objective(
      {.widths = {24, 24, 24}, .interior_points = 2000, .boundary_points = 400}, false);
  const double error = error_of_steps(objective, place, threads);
  const auto scope = place.enter();
  GaussNewton optimizer(objective.loss, objective.weights,
                        {.device = place.device, .threads = threads});
  const auto advance = [&](std::int64_t count) { optimizer.advance(count); };
  return {.error = error, .seconds = seconds_per_step(advance, kTimingSeconds)};
}

}  // namespace

std::vector<double> parameters_of(const newton::ResidualPlan& group, std::span<const double> all) {
  std::vector<double> own;
  for (std::size_t i = 0; i < group.origins.size(); ++i) {
    const auto part = all.subspan(group.origins[i], group.plan.networks[i].shape.parameter_count());
    own.insert(own.end(), part.begin(), part.end());
  }
  return own;
}

std::vector<double> differenced_column(newton::LinearSystem& system,
                                       std::span<const double> parameters, std::size_t column) {
  std::vector<double> direction(column + 1);
  direction.back() = 1;
  return differenced_product(system, parameters, direction);
}

std::vector<PathCheck> newton_checks(Device device, int threads) {
  std::vector<PathCheck> checks;
  for (const Hardware& place : places_on(device)) {
    PathCheck check{
        .path = place.path_of("gauss-newton-fp64"),
        .tolerance = tolerance_of(Precision::fp64),
        .full_size = {"full_size", [=] { return try_full_size_chain(place, threads); }}};
    for (const char* name : kNewtonCases) {
      const auto run = [=] {
        return Measurement{error_of_steps(objective_named(residual_cases(), name), place, threads)};
      };
      check.small_cases.push_back({name, run});
    }
    checks.push_back(std::move(check));
  }
  return checks;
}

}  // namespace biritz::checks
