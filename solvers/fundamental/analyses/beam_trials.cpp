#include <cmath>

#include "engine/machine/parallel.h"
#include "solvers/fundamental/analyses/trials.h"
#include "solvers/fundamental/fit/scheme.h"
#include "solvers/fundamental/setup/refusals.h"
#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {
namespace {

constexpr int kLoadsPerSpan = 5;
constexpr int kNodesPerSpan = 12;
/// The phase, in radians, of the shortest wave over a span.
constexpr double kPhasePerSpan = 4;

/// Of tᵖ in the Legendre polynomial on [0, 1].
double legendre_coefficient(int degree, int power) {
  double coefficient = degree % 2 == 0 ? 1 : -1;
  for (int p = 1; p <= power; ++p) coefficient *= -1.0 * (degree - p + 1) * (degree + p) / (p * p);
  return coefficient;
}

/// The weights are those of each span's Legendre polynomials, and then the forces on the two ends.
Expansion deflect(const PreparedProblem& prepared, const std::vector<double>& breaks,
                  std::span<const double> weights) {
  Matrix loads(kLoadsPerSpan, static_cast<int>(breaks.size()) - 1);
  for (int span = 0; span < loads.columns(); ++span) {
    for (int degree = 0; degree < kLoadsPerSpan; ++degree) {
      const double weight = weights[span * kLoadsPerSpan + degree];
      for (int power = 0; weight != 0 && power <= degree; ++power) {
        loads(power, span) += weight * legendre_coefficient(degree, power) *
                              std::pow(breaks[span + 1] - breaks[span], -power);
      }
    }
  }
  Beam beam = prepared.beam();
  for (int side = 0; side < 2; ++side) beam.ends[side].data.force = weights.last(2)[side];
  return deflection_under(prepared, beam, breaks, loads);
}

std::vector<double> cut_into_spans(const Beam& beam, int level, double wave_number) {
  std::vector<double> breaks{-1};
  for (std::size_t i = 1; i < beam.breaks.size(); ++i) {
    const double phase = (beam.breaks[i] - beam.breaks[i - 1]) * wave_number;
    const double pieces = level + std::floor(std::pow(kLevelGain, level) * phase / kPhasePerSpan);
    if (kLoadsPerSpan * (static_cast<double>(breaks.size()) + pieces) > kMostTrials)
      throw TooLarge{};
    for (int piece = 1; piece <= pieces; ++piece)
      breaks.push_back(std::lerp(beam.breaks[i - 1], beam.breaks[i], piece / pieces));
  }
  return breaks;
}

}  // namespace

void size_beam_trials(const PreparedProblem& prepared, int level, double wave_number) {
  cut_into_spans(prepared.beam(), level, wave_number);
}

TrialSpace beam_trials(const PreparedProblem& prepared, int level, double wave_number) {
  const std::vector<double> breaks = cut_into_spans(prepared.beam(), level, wave_number);
  std::vector<Node1d> nodes = composite_gauss(breaks, kNodesPerSpan);
  const int inner = static_cast<int>(nodes.size());
  nodes.insert(nodes.end(), {{-1, 1}, {1, 1}});
  std::vector<Position> points;
  points.reserve(nodes.size());
  for (const Node1d& node : nodes) points.push_back({node.at});

  const int size = inner / kNodesPerSpan * kLoadsPerSpan + 2;
  Matrix loads(inner + 2, size);
  for (int row = 0; row < inner; ++row) {
    const double t = gauss(kNodesPerSpan)[row % kNodesPerSpan].at;
    for (int degree = 0; degree < kLoadsPerSpan; ++degree) {
      loads(row, row / kNodesPerSpan * kLoadsPerSpan + degree) =
          std::sqrt(nodes[row].weight) * std::legendre(degree, 2 * t - 1);
    }
  }
  loads(inner, size - 2) = loads(inner + 1, size - 1) = 1;

  const Drive drive = drives_of(prepared.problem).front();
  Matrix deflections(inner + 2, size);
  Matrix motions(inner, size);
  run_in_parallel(size, 0, [&](std::size_t index) {
    const int column = static_cast<int>(index);
    std::vector<double> unit(size);
    unit[column] = 1;
    std::vector<Jet> jets(points.size());
    for (const auto& term : deflect(prepared, breaks, unit)) term->add_to(points, 1, jets);
    for (int row = 0; row < inner + 2; ++row) {
      const Jet jet = std::sqrt(nodes[row].weight) * jets[row];
      deflections(row, column) = jet[0];
      if (row < inner) motions(row, column) = dot(drive.weights, jet);
    }
  });
  // Each short load bends the whole beam, so a high mode is a sum that nearly cancels. Loads that
  // do no work on each other keep that out of the matrices.
  const std::optional<Eigenpairs> apart =
      greatest_eigenpairs(multiply(loads, deflections, Transpose::first),
                          multiply(loads, loads, Transpose::first), size);
  if (!apart) throw TooLarge{};
  const Matrix& mixes = apart->vectors;
  TrialSpace space(size);
  space.add_work(multiply(loads, mixes), multiply(deflections, mixes));
  space.add_drive(drive.factor, multiply(motions, mixes));
  space.combine = [&prepared, breaks, mixes](std::span<const double> weights) {
    std::vector<double> sum(mixes.rows());
    for (int i = 0; i < mixes.columns(); ++i) add_scaled(weights[i], mixes.column(i), sum);
    return deflect(prepared, breaks, sum);
  };
  return space;
}

}  // namespace biritz::fundamental
