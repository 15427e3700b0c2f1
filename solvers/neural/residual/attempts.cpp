#include "solvers/neural/residual/attempts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "solvers/neural/growth.h"
#include "solvers/neural/residual/wave_number.h"
#include "solvers/neural/scaling.h"

namespace biritz {
namespace {

constexpr int kDeepWidth = 12;
constexpr double kWidthGrowth = 1.3;
constexpr double kWaveNumber = 4;
constexpr double kWaveNumberGrowth = 1.5;
constexpr std::int64_t kFewestPoints = 200;

/// Above this dimension, a first layer that sees every direction has too many unknowns for as many
/// points. A narrow one is tried first, which serves where u varies in few directions.
constexpr int kManyDimensions = 32;
constexpr int kNarrowWidth = 8;
constexpr std::array kAxisWaveNumbers{1.0, 2.5, 5.0};
/// With fewer points than unknowns, a point costs less the smaller its step is.
constexpr std::int64_t kFewPoints = 1000;

/// Networks that leave more than this share of a loss are not worth keeping.
constexpr double kLittleLearned = 0.03;

std::int64_t points_of(const Attempt& attempt) {
  return attempt.interior_points + attempt.boundary_points;
}

/// The first few steps fit what is nearly linear in u, with any network.
bool has_learned_little(std::span<const double> losses) {
  return typical_loss(losses, 0.75, 1) > kLittleLearned * losses[5];
}

}  // namespace

AttemptPlanner::AttemptPlanner(const Problem& problem, NetworkMethod method, Device device)
    : problem_(problem),
      method_(method),
      most_unknowns_(most_unknowns(device)),
      source_wave_number_(source_wave_number(problem)) {}

bool AttemptPlanner::has_given_widths() const {
  return problem_.solver.widths.of(method_.name).has_value();
}

double AttemptPlanner::wave_number(int unit, int attempt) const {
  const SolverSettings& settings = problem_.solver;
  const double dimension = problem_.dimension();
  // What a network lacks after a stall is finer than what it has. In many dimensions it more
  // likely lacks directions.
  const double growth = std::pow(kWaveNumberGrowth, attempt * std::min(1.0, 3 / dimension));
  const double usual = growth * std::max(kWaveNumber, source_wave_number_ / std::sqrt(dimension));
  if (!method_.is_fourier) return usual / 2;
  const double scale = settings.fourier_scale.of(method_.name).value_or(usual);
  return settings.frequencies ? scale * (*settings.frequencies)[unit % settings.frequencies->size()]
                              : scale;
}

std::vector<Network> AttemptPlanner::networks(const Attempt& attempt) const {
  std::vector<Network> chain;
  while (std::ssize(chain) < problem_.equation.order) {
    chain.emplace_back(problem_.dimension(), attempt.widths,
                       method_.is_fourier ? attempt.wave_numbers : std::vector<double>());
  }
  return chain;
}

std::int64_t AttemptPlanner::parameters(const Attempt& attempt) const {
  return static_cast<std::int64_t>(networks(attempt).front().shape().parameter_count());
}

std::int64_t AttemptPlanner::unknowns(const Attempt& attempt) const {
  return (problem_.has_condition({Trace::value, Trace::slope}) ? 2 : 1) * parameters(attempt);
}

Attempt AttemptPlanner::with_points(Attempt attempt, std::int64_t points) const {
  // In many dimensions nearly all of a domain lies close to its boundary.
  const double dimension = problem_.dimension();
  const double share = std::max(0.25, dimension / (dimension + 12));
  const std::int64_t on_boundary = std::llround(share * static_cast<double>(points));
  attempt.boundary_points = problem_.solver.boundary_points.value_or(on_boundary);
  attempt.interior_points = problem_.solver.interior_points.value_or(points - on_boundary);
  return attempt;
}

/// Gives wave numbers to the first units that have none, and points to suit the widths.
Attempt AttemptPlanner::sized(Attempt attempt) const {
  for (auto unit = std::ssize(attempt.wave_numbers); unit < attempt.widths.front(); ++unit) {
    attempt.wave_numbers.push_back(wave_number(static_cast<int>(unit), attempt.index));
  }
  // A residual as rough as the source causes less error than a smooth one.
  const double eigenvalue =
      lowest_eigenvalue(problem_.domain) * std::pow(problem_.domain.size(), 2);
  const double roughness = std::max(1.0, source_wave_number_ * source_wave_number_ / eigenvalue);
  attempt.boundary_weight = roughness;
  if (unknowns(attempt) > most_unknowns_) return with_points(attempt, kFewPoints);
  // Few points are quick at first. Later, or with a rough source, their noise limits the error.
  const std::int64_t points_per_unknown = attempt.index == 0 && roughness < 4 ? 2 : 3;
  return with_points(attempt, std::max(kFewestPoints, points_per_unknown * parameters(attempt)));
}

Attempt AttemptPlanner::first() const {
  const int dimension = problem_.dimension();
  std::vector<int> widths{dimension + 8, kDeepWidth, kDeepWidth};
  if (dimension > kManyDimensions) widths.assign(3, kNarrowWidth);
  // A Fourier unit has two outputs.
  if (!method_.is_fourier) widths.front() *= 2;
  return sized({.widths = problem_.solver.widths.of(method_.name).value_or(widths)});
}

Attempt AttemptPlanner::along_axes(int index) const {
  const int dimension = problem_.dimension();
  Attempt attempt{.index = index, .start = Attempt::Start::along_axes, .least_remainder = 0.5};
  for (const double wave_number : kAxisWaveNumbers) {
    attempt.wave_numbers.insert(attempt.wave_numbers.end(), dimension, wave_number);
  }
  attempt.widths = {static_cast<int>(attempt.wave_numbers.size())};
  // Its first step fits the output layer, which has two unknowns for each unit.
  return with_points(attempt, std::max(kFewPoints, 4 * std::ssize(attempt.wave_numbers)));
}

Attempt AttemptPlanner::in_all_directions(int index) const {
  const int units = problem_.dimension() * 5 / 4;
  return with_points({.index = index,
                      .widths = {units},
                      .wave_numbers = std::vector<double>(units, kWaveNumber / 2)},
                     kFewPoints / 2);
}

Attempt AttemptPlanner::continued_on(Attempt attempt, std::int64_t points) const {
  ++attempt.index;
  attempt.start = Attempt::Start::continued;
  return with_points(attempt, points);
}

std::optional<Attempt> AttemptPlanner::with_more_points(const Attempt& attempt) const {
  const std::int64_t points = points_of(attempt);
  const bool has_plenty = points >= 8 * parameters(attempt);
  const bool is_dear = points > most_unknowns_ && parameters(attempt) > most_unknowns_ / 2;
  Attempt denser = continued_on(attempt, 2 * points);
  if (has_plenty || is_dear || points_of(denser) <= points) return std::nullopt;
  return denser;
}

bool AttemptPlanner::has_stalled(const Attempt& attempt, std::span<const double> losses) const {
  const double points_per_parameter =
      static_cast<double>(points_of(attempt)) / static_cast<double>(parameters(attempt));
  const auto steps = static_cast<double>(losses.size());
  // Few points show nothing until the steps have seen several for each parameter.
  if (points_per_parameter < 0.5) {
    return steps >= std::max(100.0, 10 / points_per_parameter) && keeps_more_than(0.6, losses);
  }
  // The longer a network has trained, the less a wider one costs beside it, so the more is asked.
  return steps >= 40 && keeps_more_than(16 / steps, losses);
}

std::optional<AttemptPlanner::Trial> AttemptPlanner::trial(const Attempt& current,
                                                           std::span<const double> losses) const {
  if (current.index > 0 || has_given_widths()) return std::nullopt;
  const auto cost_of_step = [&](const Attempt& attempt) {
    const auto points = static_cast<double>(points_of(attempt));
    const auto count = static_cast<double>(parameters(attempt));
    return points * count * std::min(points, count);
  };
  const Attempt axes = along_axes(current.index + 1);
  // It waits until it adds little to the work so far, or the first attempt has no more to give.
  const double due = std::max(3.0, std::ceil(10 * cost_of_step(axes) / cost_of_step(current)));
  const auto steps = static_cast<double>(losses.size());
  if (steps == due) return Trial{axes, 0.01 * losses.back()};
  if (steps > due || !has_stalled(current, losses)) return std::nullopt;
  return Trial{axes, std::min(losses.back(), kLittleLearned * losses.front())};
}

std::optional<Attempt> AttemptPlanner::next(const Attempt& current,
                                            const std::vector<double>& losses) const {
  if (current.start == Attempt::Start::along_axes) return continued_on(current, kFewPoints / 2);
  if (!has_stalled(current, losses)) return std::nullopt;
  const bool starts_narrow = problem_.dimension() > kManyDimensions;
  const bool is_one_layer = current.widths.size() == 1;
  if (has_given_widths() || (is_one_layer && starts_narrow)) return with_more_points(current);
  if (is_one_layer) return sized({.index = current.index + 1, .widths = first().widths});

  const bool restarts = current.start == Attempt::Start::random && has_learned_little(losses);
  if (restarts && starts_narrow) return in_all_directions(current.index + 1);

  Attempt wider{.index = current.index + 1,
                .start = restarts ? Attempt::Start::random : Attempt::Start::continued};
  for (const int width : current.widths) {
    wider.widths.push_back(static_cast<int>(std::lround(kWidthGrowth * width)));
  }
  if (!restarts) wider.wave_numbers = current.wave_numbers;
  wider = sized(wider);
  return unknowns(wider) <= most_unknowns_ ? wider : with_more_points(current);
}

}  // namespace biritz
