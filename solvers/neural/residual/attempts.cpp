#include "solvers/neural/residual/attempts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "solvers/neural/residual/wave_number.h"
#include "solvers/neural/scaling.h"

namespace biritz {
namespace {

constexpr int kDeepWidth = 12;
constexpr double kWidthGrowth = 1.3;
constexpr double kWaveNumber = 4;
constexpr double kWaveNumberGrowth = 1.5;
/// A step then takes about 3·10¹¹ operations for each link.
constexpr std::int64_t kMostUnknowns = 4500;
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

/// The geometric mean of the losses between two fractions of the steps.
double typical_loss(std::span<const double> losses, double from, double to) {
  const auto at = [&](double fraction) {
    return static_cast<std::size_t>(fraction * static_cast<double>(losses.size()));
  };
  double logs = 0;
  for (std::size_t i = at(from); i < at(to); ++i) logs += std::log(losses[i]);
  return std::exp(logs / static_cast<double>(at(to) - at(from)));
}

/// Whether the last quarter of the steps kept more than this share of the second quarter's loss.
bool keeps_more_than(double share, std::span<const double> losses) {
  return typical_loss(losses, 0.75, 1) > share * typical_loss(losses, 0.25, 0.5);
}

bool has_stalled(std::span<const double> losses, double points_per_parameter) {
  const auto steps = static_cast<double>(losses.size());
  // Few points show nothing until the steps have seen several for each parameter.
  if (points_per_parameter < 0.5) {
    return steps >= std::max(100.0, 10 / points_per_parameter) && keeps_more_than(0.6, losses);
  }
  // The longer a network has trained, the less a wider one costs beside it, so the more is asked.
  return steps >= 40 && keeps_more_than(16 / steps, losses);
}

/// The first few steps fit what is nearly linear in u, with any network.
bool has_learned_little(std::span<const double> losses) {
  return typical_loss(losses, 0.75, 1) > kLittleLearned * losses[5];
}

}  // namespace

AttemptPlanner::AttemptPlanner(const Problem& problem, NetworkMethod method)
    : problem_(problem), method_(method), source_wave_number_(source_wave_number(problem)) {}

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
  if (unknowns(attempt) > kMostUnknowns) return with_points(attempt, kFewPoints);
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
  const bool is_dear = points > kMostUnknowns && parameters(attempt) > kMostUnknowns / 2;
  Attempt denser = continued_on(attempt, 2 * points);
  if (has_plenty || is_dear || points_of(denser) <= points) return std::nullopt;
  return denser;
}

std::optional<Attempt> AttemptPlanner::next(const Attempt& current,
                                            const std::vector<double>& losses) const {
  if (current.start == Attempt::Start::along_axes) {
    if (losses.size() < 2) return std::nullopt;
    const bool fits = losses[1] < kLittleLearned * losses[0];
    return fits ? continued_on(current, kFewPoints / 2) : in_all_directions(current.index + 1);
  }
  const double points_per_parameter =
      static_cast<double>(points_of(current)) / static_cast<double>(parameters(current));
  if (!has_stalled(losses, points_per_parameter)) return std::nullopt;
  if (has_given_widths() || current.widths.size() == 1) return with_more_points(current);

  const bool restarts = current.start == Attempt::Start::random && has_learned_little(losses);
  if (restarts && problem_.dimension() > kManyDimensions) return along_axes(current.index + 1);

  Attempt wider{.index = current.index + 1,
                .start = restarts ? Attempt::Start::random : Attempt::Start::continued};
  for (const int width : current.widths) {
    wider.widths.push_back(static_cast<int>(std::lround(kWidthGrowth * width)));
  }
  if (!restarts) wider.wave_numbers = current.wave_numbers;
  wider = sized(wider);
  return unknowns(wider) <= kMostUnknowns ? wider : with_more_points(current);
}

}  // namespace biritz
