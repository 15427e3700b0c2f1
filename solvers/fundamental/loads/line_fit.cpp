#include "solvers/fundamental/loads/line_fit.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/graph/calculus.h"
#include "solvers/fundamental/loads/scan.h"
#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {
namespace {

constexpr int kShapes = 20;
/// A smaller share of a panel's force is rounding.
constexpr double kNegligibleShape = 1e-13;

/// The Legendre coefficients, per unit of the panel's parameter, between two parameters of the
/// line.
LinePanel::Shapes project(const Expr& load, double from, double to) {
  std::vector<Position> points;
  for (const Node1d& node : gauss(kShapes)) points.push_back({std::lerp(from, to, node.at)});
  const std::vector<double> values = values_of(load, points);
  LinePanel::Shapes sums{};
  for (int i = 0; i < kShapes; ++i) {
    const Node1d& node = gauss(kShapes)[i];
    const LinePanel::Shapes shapes = LinePanel{.shapes = kShapes}.shapes_at(node.at);
    for (int n = 0; n < kShapes; ++n)
      sums[n] += (2 * n + 1) * (to - from) * node.weight * shapes[n] * values[i];
  }
  return sums;
}

}  // namespace

LineFit fit_line_load(const NormalizedProblem& scaled, const Segment& line, const Expr& load) {
  const Curve curve{line};
  const Vec2 chord = line.end - line.start;
  const Expr t = coordinate(0);
  const Expr along =
      curve.length() * scaled.frame.length / scaled.unit_force() *
      substitute(scaled.in_scaled(load), {line.start.x + chord.x * t, line.start.y + chord.y * t});
  const double waves = curve.length() / (4 * scaled.equation.decay_length());
  std::vector<LinePanel> panels;
  std::vector<double> coefficients;
  double misfit = 0;
  for (const Cell& cell : scan({along}, 1, {.high = {1}})) {
    misfit += cell.spread * cell.volume(1);
    const int pieces = 1 + static_cast<int>(waves * cell.volume(1));
    for (int piece = 0; piece < pieces; ++piece) {
      const double from = std::lerp(cell.low[0], cell.high[0], 1.0 * piece / pieces);
      const double to = std::lerp(cell.low[0], cell.high[0], (piece + 1.0) / pieces);
      const LinePanel::Shapes sums = project(along, from, to);
      LinePanel panel{.line = {curve.point(from), curve.point(to)}, .shapes = kShapes};
      const double size = norm_of(sums);
      while (panel.shapes > 0 && std::abs(sums[panel.shapes - 1]) <= kNegligibleShape * size)
        --panel.shapes;
      if (panel.shapes > kShapes - 2) misfit += norm_of(std::span(sums).subspan(kShapes - 2));
      if (panel.shapes == 0) continue;
      if (panel.length() < 1e-13) panel = {LinePanel::Kind::point, panel.line};
      panels.push_back(panel);
      coefficients.insert(coefficients.end(), sums.begin(), sums.begin() + panel.shapes);
    }
  }
  return {std::make_shared<LineForces>(scaled.equation, std::move(panels), std::move(coefficients)),
          misfit};
}

}  // namespace biritz::fundamental
