#include "solvers/fundamental/loads/sine_grid.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "engine/machine/parallel.h"
#include "solvers/fundamental/loads/scan.h"

namespace biritz::fundamental {
namespace {

/// In spacings: the width of the Gaussian that softens the window's edge, how far from the domain
/// that edge lies, and how far the grid reaches.
constexpr double kBlur = 2.2;
constexpr int kEdge = 14;
constexpr int kMargin = 28;

}  // namespace

SineGrid::SineGrid(const NormalizedProblem& scaled, int most_modes) : scaled_(scaled) {
  const double longest = std::max(scaled.half_sides[0], scaled.half_sides[1]);
  spacing_ = 2 * longest / (most_modes - 2 * kMargin);
  for (int axis = 0; axis < 2; ++axis) {
    const int count = static_cast<int>(2 * scaled.half_sides[axis] / spacing_) + 2 * kMargin;
    basis_.counts[axis] = count;
    basis_.half_sides[axis] = (count + 1) * spacing_ / 2;
  }
}

std::shared_ptr<Series> SineGrid::fit(const Expr& load) const {
  const auto [across, down, deep] = basis_.counts;
  std::vector<Position> points;
  for (int j = 0; j < down; ++j) {
    for (int i = 0; i < across; ++i) points.push_back({place(0, i), place(1, j), 0});
  }
  Matrix faded = window(points);
  const std::vector<double> values = values_of(load, points);
  for (std::size_t i = 0; i < values.size(); ++i) {
    double& entry = faded.entries()[i];
    entry = entry > 1e-12 && std::isfinite(values[i]) ? entry * values[i] : 0;
  }
  Matrix modes = multiply(multiply(sines(0), faded), sines(1), Transpose::second);
  const Operator& equation = scaled_.equation;
  for (int j = 0; j < down; ++j) {
    for (int i = 0; i < across; ++i) {
      modes(i, j) *= 4 / ((across + 1.0) * (down + 1.0) * basis_.symbol(equation, i, j));
    }
  }
  return std::make_shared<Series>(equation, basis_, std::move(modes));
}

double SineGrid::place(int axis, int index) const {
  return (index + 1) * spacing_ - basis_.half_sides[axis];
}

Matrix SineGrid::sines(int axis) const {
  std::vector<Position> line(basis_.counts[axis]);
  for (int i = 0; i < basis_.counts[axis]; ++i) line[i][axis] = place(axis, i);
  return basis_.table(axis, 0, line);
}

Matrix SineGrid::blur(int axis) const {
  const int count = basis_.counts[axis];
  Matrix weights(count, count);
  for (int j = 0; j < count; ++j) {
    for (int i = std::max(0, j - kMargin); i < std::min(count, j + kMargin); ++i) {
      weights(i, j) =
          std::exp(-std::pow((i - j) / kBlur, 2) / 2) / (kBlur * std::sqrt(2 * std::numbers::pi));
    }
  }
  return weights;
}

Matrix SineGrid::window(std::span<const Position> points) const {
  Matrix near(basis_.counts[0], basis_.counts[1]);
  run_in_blocks(points.size(), 1024, 0, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) {
      near.entries()[i] = scaled_.contains(points[i], kEdge * spacing_) ? 1 : 0;
    }
  });
  return multiply(multiply(blur(0), near), blur(1));
}

}  // namespace biritz::fundamental
