#include "solvers/fundamental/analyses/mode_shape.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/machine/parallel.h"
#include "solvers/fundamental/results/simplex.h"

namespace biritz::fundamental {
namespace {

constexpr int kLeastSamples = 100;
constexpr int kSamplesPerMode = 30;
/// Several peaks may be of nearly one height.
constexpr int kMostClimbs = 4;
constexpr double kLeastRelief = 1e-7;

/// The deflection of greatest size, with its sign.
double peak_of(const Expansion& shape, std::span<const Position> samples, double spacing,
               const NormalizedProblem& scaled) {
  std::vector<double> values = values_of(shape, samples);
  const auto size_of = [](double value) { return std::abs(value); };
  double peak = 0;
  for (int climb = 0; climb < kMostClimbs; ++climb) {
    const auto highest = std::ranges::max_element(values, {}, size_of);
    if (std::abs(*highest) < 0.8 * std::abs(peak)) break;
    const Vec2 start = in_plane(samples[highest - values.begin()]);
    peak = std::max(peak, *highest, [](double a, double b) { return std::abs(a) < std::abs(b); });
    const std::array<Vec2, 2> steps{{{spacing, 0}, {0, spacing}}};
    Simplex simplex(start, std::abs(*highest), std::span(steps).first(scaled.dimension()),
                    std::abs(peak));
    while (!simplex.is_finished() && simplex.relief() > kLeastRelief * std::abs(peak)) {
      const Position trial = position_of(simplex.trial());
      const double value = scaled.contains(trial) ? values_of(shape, {&trial, 1})[0] : NAN;
      if (std::abs(value) > std::abs(peak)) peak = value;
      simplex.take(std::isnan(value) ? -INFINITY : std::abs(value));
    }
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (norm(in_plane(samples[i]) - start) < 3 * spacing) values[i] = 0;
    }
  }
  return peak;
}

}  // namespace

std::vector<Expansion> shapes_with_unit_peak(const TrialSpace& space,
                                             std::span<const RitzPair> pairs,
                                             const NormalizedProblem& scaled) {
  const int count = kLeastSamples + kSamplesPerMode * static_cast<int>(pairs.size());
  std::vector<Position> samples = scaled.interior_points(count, 0);
  std::ranges::copy(scaled.boundary_points(count / 4, 0), std::back_inserter(samples));
  for (const Curve& curve : scaled.curves) samples.push_back(position_of(curve.start()));
  const double spacing = std::pow(scaled.volume() / count, 1.0 / scaled.dimension());

  std::vector<Expansion> shapes(pairs.size());
  run_in_parallel(pairs.size(), 0, [&](std::size_t i) {
    std::vector<double> weights = pairs[i].weights;
    const double peak = peak_of(space.combine(weights), samples, spacing, scaled);
    for (double& weight : weights) weight /= peak;
    shapes[i] = space.combine(weights);
  });
  return shapes;
}

}  // namespace biritz::fundamental
