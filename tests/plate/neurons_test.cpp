#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

#include "kernels/cpu/simd_targets.h"
#include "solvers/fundamental/basis/laurent.h"
#include "solvers/fundamental/basis/line_forces.h"
#include "solvers/fundamental/basis/radial.h"
#include "solvers/fundamental/fit/system.h"
#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {
namespace {

constexpr Position kSite{0.1, -0.2, 0};
constexpr double kHoleRadius = 0.7;
const std::vector<double> kCoefficients{1, -2, 0.5, 3, -1, 0.3, 2, 1, 0.2, -0.4, 1.5, -1};

/// Written out, in the order of `kCoefficients`.
double neuron_sum(const Cluster& cluster, int width, const Position& point) {
  const Complex y(point[0] - kSite[0], point[1] - kSite[1]);
  double sum = 0;
  for (int n = 0; n < std::ssize(cluster.sites); ++n) {
    Complex first = std::pow((cluster.hole_radius > 0 ? kHoleRadius : 1) / y, n + 1);
    Complex second = std::conj(y) * first;
    if (cluster.kind == SourceKind::force) {
      const double logarithm = std::log(std::abs(y));
      first = Complex(logarithm / 2, std::norm(y) * (logarithm - 1) / 8) / std::numbers::pi;
      second = std::conj(y) * (2 * logarithm - 1) / (16 * std::numbers::pi);
    }
    const std::array parts{first.real(), first.imag(), second.real(), second.imag()};
    for (int i = 0; i < width; ++i) sum += kCoefficients[n * width + i] * parts[i];
  }
  return sum;
}

/// Each derivative is the difference quotient of one of the order below.
void expect_derivatives(const Expansion& sum, const Position& point, const Jet& jet) {
  constexpr double kStep = 1e-5;
  const std::span<const Powers> layout = jet_layout(2);
  for (int entry = 1; entry < kJetSize; ++entry) {
    Powers lower = layout[entry];
    const int axis = lower[0] > 0 ? 0 : 1;
    --lower[axis];
    std::vector<Position> ends{point, point};
    ends[0][axis] -= kStep;
    ends[1][axis] += kStep;
    const std::vector<Jet> jets = evaluate(sum, ends, lower[0] + lower[1]);
    const auto index = std::ranges::find(layout, lower) - layout.begin();
    EXPECT_NEAR(jet[entry], (jets[1][index] - jets[0][index]) / (2 * kStep), 1e-6) << entry;
  }
}

void expect_consistent(const Cluster& cluster, const Operator& equation) {
  Placement placement{{cluster}};
  std::mt19937 random(1);
  for (int i = 0; i < 11; ++i) {
    Jet weights{};
    for (double& weight : weights) weight = random() / 0x1p32 - 0.5;
    placement.fitted.add({1.5 * std::cos(i), 1.5 * std::sin(i), 0}, placement.fitted.new_row(0),
                         weights);
  }
  const auto unknowns = std::span(kCoefficients).first(cluster.unknowns(equation));
  const Expansion sum = collapse(placement, equation, unknowns);
  const std::vector<Position>& points = placement.fitted.on_homogeneous.points;
  const std::vector<Jet> jets = evaluate(sum, points, 3);
  for (std::size_t i = 0; i < points.size(); ++i) {
    EXPECT_NEAR(jets[i][0],
                neuron_sum(cluster, neurons_per_source(cluster.kind, equation), points[i]), 1e-13);
    expect_derivatives(sum, points[i], jets[i]);
  }
  const Matrix system = system_of(placement, equation, placement.fitted);
  std::vector<double> rows(system.rows());
  for (int i = 0; i < system.columns(); ++i) add_scaled(unknowns[i], system.column(i), rows);
  EXPECT_LT(distance_between(placement.fitted.apply(sum), rows), 1e-13 * norm_of(rows));
}

TEST(PlaneNeurons, HaveTheirFormulasDerivativesAndColumnsOnEveryInstructionSet) {
  for (const std::string& target : cpu::simd_targets()) {
    const cpu::SimdTargetScope scope(target);
    SCOPED_TRACE(target);
    for (const int power : {1, 2}) {
      expect_consistent({SourceKind::pole, {kSite}}, {.power = power});
      expect_consistent({SourceKind::force, {kSite}}, {.power = power});
      expect_consistent({.sites = {kSite, kSite, kSite}, .hole_radius = kHoleRadius},
                        {.power = power});
    }
  }
}

TEST(LineNeurons, AreTheSumsOfPointForcesNearAndFar) {
  const Operator equation{.dimension = 2, .power = 2};
  const Vec2 start{0.1, -0.2};
  const Vec2 chord{0.3, 0.4};
  std::vector<double> breaks(401);
  for (int i = 0; i < std::ssize(breaks); ++i) breaks[i] = i / 400.0;
  for (const int shapes : {1, 7, LinePanel::kMostShapes}) {
    const LinePanel panel{LinePanel::Kind::plain, {start, start + chord}, shapes};
    for (const auto& [ahead, aside] : std::vector<Vec2>{
             {0.3, 0.004}, {0.7, -0.05}, {0.5, 0.1}, {1.004, 0}, {-0.1, 0}, {0, 0.3}, {9, -30}}) {
      const Vec2 target = start + ahead * chord + aside * Vec2{-chord.y, chord.x};
      std::vector<Jet> sums(shapes);
      for (const auto& [t, weight] : composite_gauss(breaks, 12)) {
        Jet unit{};
        LinePanel{LinePanel::Kind::point, {panel.point(t), panel.point(t)}}.jets_at(
            target, equation, 3, {&unit, 1});
        const LinePanel::Shapes values = panel.shapes_at(t);
        for (int n = 0; n < shapes; ++n) sums[n] += weight * values[n] * unit;
      }
      std::vector<Jet> jets(shapes);
      panel.jets_at(target, equation, 3, jets);
      const LineForces all(equation, {panel}, std::vector(shapes, 1.0));
      Jet rest{};
      all.add_to(std::vector<Position>(1, position_of(target)), 3, {&rest, 1});
      for (int n = 0; n < shapes; ++n) {
        EXPECT_LT(norm_of(jets[n] - sums[n]), 1e-12 * norm_of(sums[0])) << n << " at " << ahead;
        rest = rest - jets[n];
      }
      EXPECT_LT(norm_of(rest), 1e-13 * norm_of(sums[0]));
    }
  }
}

TEST(LineNeurons, SumToTheSameThroughTheirRuns) {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> any(-1, 1);
  std::vector<LinePanel> panels;
  Vec2 at{-0.4, 0.1};
  for (int i = 0; i < 40; ++i) {
    const Vec2 end = at + std::pow(0.6, std::abs(i - 17) + 3) * Vec2{0.6, i < 21 ? 0.8 : -0.8};
    panels.push_back({LinePanel::Kind::plain, {std::exchange(at, end), end}, 5});
  }
  std::vector<double> coefficients(5 * panels.size());
  std::ranges::generate(coefficients, [&] { return any(random); });
  const LineForces forces({.dimension = 2, .power = 2}, panels, coefficients);
  EXPECT_GT(forces.least_sharers(), 3);  // So it has found runs.
  for (int trial = 0; trial < 200; ++trial) {
    const Position point{any(random), any(random), 0};
    std::vector<Jet> apart(coefficients.size());
    forces.neuron_jets(point, 3, apart);
    Jet rest{};
    forces.add_to({&point, 1}, 3, {&rest, 1});
    double size = 0;
    for (std::size_t n = 0; n < apart.size(); ++n) {
      rest = rest - coefficients[n] * apart[n];
      size += norm_of(apart[n]);
    }
    EXPECT_LT(norm_of(rest), 1e-12 * size);
  }
}

}  // namespace
}  // namespace biritz::fundamental
