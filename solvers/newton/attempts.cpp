#include "solvers/newton/attempts.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace biritz {
namespace {

constexpr int kDeepWidth = 12;
constexpr double kWidthGrowth = 1.3;
constexpr double kWaveNumber = 3;
constexpr double kWaveNumberGrowth = 1.5;
/// A step then takes about 2·10¹¹ operations for each link.
constexpr std::int64_t kMostUnknowns = 4500;
constexpr double kPointsPerUnknown = 1.5;

/// Above this dimension, a first layer that sees every direction has too many unknowns for as many
/// points. A narrow one is tried first, which serves where u varies in few directions.
constexpr int kManyDimensions = 32;
constexpr int kNarrowWidth = 8;
/// With fewer points than unknowns, a point costs less the smaller its step is.
constexpr std::int64_t kFewPoints = 1000;

bool is_sampled_sparsely(const Attempt& attempt, std::int64_t unknowns) {
  return attempt.interior_points + attempt.boundary_points < unknowns / 2;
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

/// While a network has room to spare, its loss falls at least as fast as 1/steps.
bool has_stalled(std::span<const double> losses, std::size_t fewest_steps) {
  return losses.size() >= fewest_steps &&
         typical_loss(losses, 0.75, 1) > 0.43 * typical_loss(losses, 0.25, 0.5);
}

/// The first few steps fit what is nearly linear in u, with any network.
bool has_learned_little(std::span<const double> losses) {
  return typical_loss(losses, 0.75, 1) > 0.03 * losses[5];
}

}  // namespace

bool AttemptPlanner::has_given_widths() const {
  return problem_.solver.widths.of(method_).has_value();
}

double AttemptPlanner::wave_number(int unit, int attempt) const {
  const SolverSettings& settings = problem_.solver;
  // What a network lacks after a stall is finer than what it has. In many dimensions it more
  // likely lacks directions.
  const double growth =
      std::pow(kWaveNumberGrowth, attempt * std::min(1.0, 3.0 / problem_.dimension()));
  if (method_ == Method::cdnn) return growth * kWaveNumber / 2;
  const double scale = settings.fourier_scale.of(method_).value_or(growth * kWaveNumber);
  return settings.frequencies ? scale * (*settings.frequencies)[unit % settings.frequencies->size()]
                              : scale;
}

std::vector<Network> AttemptPlanner::networks(const Attempt& attempt) const {
  std::vector<Network> chain;
  while (std::ssize(chain) < problem_.equation.order) {
    chain.emplace_back(problem_.dimension(), attempt.widths,
                       method_ == Method::fcdnn ? attempt.wave_numbers : std::vector<double>());
  }
  return chain;
}

std::int64_t AttemptPlanner::unknowns(const Attempt& attempt) const {
  const auto each = static_cast<std::int64_t>(networks(attempt).front().shape().parameter_count());
  return problem_.has_condition(ConditionType::clamped) ? 2 * each : each;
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
  if (unknowns(attempt) > kMostUnknowns) return with_points(attempt, kFewPoints);
  const auto each = static_cast<double>(networks(attempt).front().shape().parameter_count());
  return with_points(attempt, std::max<std::int64_t>(200, std::llround(kPointsPerUnknown * each)));
}

Attempt AttemptPlanner::first() const {
  const int dimension = problem_.dimension();
  std::vector<int> widths{dimension + 8, kDeepWidth, kDeepWidth};
  if (dimension > kManyDimensions) widths.assign(3, kNarrowWidth);
  // A Fourier unit has two outputs.
  if (method_ == Method::cdnn) widths.front() *= 2;
  return sized({.widths = problem_.solver.widths.of(method_).value_or(widths)});
}

Attempt AttemptPlanner::along_axes(int index) const {
  const int dimension = problem_.dimension();
  Attempt attempt{.index = index, .start = Attempt::Start::along_axes, .widths = {2 * dimension}};
  attempt.wave_numbers.resize(dimension, kWaveNumber / 2);
  attempt.wave_numbers.resize(attempt.widths.front(), 3 * kWaveNumber / 2);
  // The first step fits the output layer, which has four unknowns for each axis.
  return with_points(attempt, std::max<std::int64_t>(kFewPoints, std::int64_t{10} * dimension));
}

std::optional<Attempt> AttemptPlanner::with_more_points(Attempt attempt) const {
  const std::int64_t points = attempt.interior_points + attempt.boundary_points;
  if (points >= 4 * unknowns(attempt) || points > kMostUnknowns) return std::nullopt;
  ++attempt.index;
  attempt.start = Attempt::Start::continued;
  attempt = with_points(attempt, 2 * points);
  if (attempt.interior_points + attempt.boundary_points <= points) return std::nullopt;
  return attempt;
}

std::optional<Attempt> AttemptPlanner::next(const Attempt& current,
                                            const std::vector<double>& losses) const {
  if (!has_stalled(losses, is_sampled_sparsely(current, unknowns(current)) ? 150 : 40)) {
    return std::nullopt;
  }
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
