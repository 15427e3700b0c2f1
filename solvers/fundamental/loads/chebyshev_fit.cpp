#include "solvers/fundamental/loads/chebyshev_fit.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "engine/linalg/qr.h"
#include "engine/machine/parallel.h"
#include "solvers/fundamental/loads/scan.h"

namespace biritz::fundamental {
namespace {

/// So slight that the tie-breaker decides only what the load leaves open.
constexpr double kTieBreakerWeight = 1e-4;

struct RowEntry {
  int point;
  int row;
  double factor;
};

/// Random points, denser toward the bounds and on the boundary, where polynomials swing most.
std::vector<Position> fitting_points(const NormalizedProblem& scaled, int count) {
  std::vector<Position> points = scaled.interior_points(count - count / 5, 1);
  for (std::size_t i = 0; i < points.size() * 2 / 3; ++i) {
    Position moved{};
    for (int axis = 0; axis < scaled.dimension(); ++axis) {
      const double half = scaled.half_sides[axis];
      moved[axis] = half * std::sin(std::numbers::pi / 2 * points[i][axis] / half);
    }
    if (scaled.contains(moved)) points[i] = moved;
  }
  for (const Position& point : scaled.boundary_points(count / 5, 1)) points.push_back(point);
  return points;
}

/// Adds one partial derivative of each neuron, at each entry's point, to that entry's row.
void add_partial(const SeriesBasis& basis, std::span<const Powers> neurons, const Powers& partial,
                 std::span<const Position> points, std::span<const RowEntry> entries,
                 Matrix& system) {
  const Matrix xs = basis.table(0, partial[0], points);
  const Matrix ys = basis.table(1, partial[1], points);
  const Matrix zs = basis.table(2, partial[2], points);
  run_in_parallel(neurons.size(), 0, [&](int column) {
    const Powers& neuron = neurons[column];
    for (const auto& [point, row, factor] : entries) {
      system(row, column) +=
          factor * xs(neuron[0], point) * ys(neuron[1], point) * zs(neuron[2], point);
    }
  });
}

/// Writes the tie-breaking conditions into the last rows.
void add_tie_breaker(const SeriesBasis& basis, std::span<const Powers> neurons,
                     const Conditions& tie_breaker, Matrix& system) {
  const int first = system.rows() - tie_breaker.rows();
  const double weight = kTieBreakerWeight * std::sqrt(first);
  const std::span<const Powers> layout = jet_layout(tie_breaker.dimension);
  for (std::size_t index = 0; index < layout.size(); ++index) {
    std::vector<RowEntry> entries;
    for (const auto& [point, row, weights] : tie_breaker.on_loaded.entries) {
      if (weights[index] != 0) entries.push_back({point, first + row, weight * weights[index]});
    }
    if (!entries.empty())
      add_partial(basis, neurons, layout[index], tie_breaker.on_loaded.points, entries, system);
  }
  add_scaled(weight, tie_breaker.targets, system.column(system.columns() - 1).subspan(first));
}

}  // namespace

std::shared_ptr<Series> fit_chebyshev(const Expr& load, const NormalizedProblem& scaled, int degree,
                                      const Conditions& tie_breaker, FitPlace& place) {
  const int dimension = scaled.dimension();
  const SeriesBasis basis{.half_sides = scaled.half_sides,
                          .counts = {degree + 1, degree + 1, dimension == 3 ? degree + 1 : 1}};
  const std::vector<Powers> neurons = basis.up_to_total_degree();
  const int unknowns = static_cast<int>(neurons.size());
  CellSamples samples{fitting_points(scaled, (dimension == 3 ? 2 : 4) * unknowns + 50)};
  samples.weights.resize(samples.points.size());
  const std::vector<double> values = drop_non_finite(load, samples);

  const int count = static_cast<int>(values.size());
  Matrix system(count + tie_breaker.rows(), unknowns + 1);
  for (const auto& [factor, partial] : scaled.equation.partials()) {
    std::vector<RowEntry> entries(count);
    for (int row = 0; row < count; ++row) entries[row] = {row, row, factor};
    add_partial(basis, neurons, partial, samples.points, entries, system);
  }
  add_tie_breaker(basis, neurons, tie_breaker, system);
  std::ranges::copy(values, system.column(unknowns).begin());
  const Matrix solution = fit_columns(system, 1, &place, std::sqrt(values.size()));
  Matrix coefficients(basis.counts[0], basis.counts[1] * basis.counts[2]);
  for (int column = 0; column < unknowns; ++column) {
    const auto [i, j, k] = neurons[column];
    coefficients(i, j + basis.counts[1] * k) = solution(column, 0);
  }
  return std::make_shared<Series>(scaled.equation, basis, std::move(coefficients));
}

}  // namespace biritz::fundamental
