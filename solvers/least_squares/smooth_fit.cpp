#include "solvers/least_squares/smooth_fit.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

namespace biritz::lsq {
namespace {

/// A misfit that the fit's own points saw swings about 0, and so does far less harm than its size.
constexpr double kHarmOfSeenMisfit = 0.02;

/// So slight that the guide decides only what the load leaves open.
constexpr double kGuideWeight = 1e-4;

struct RowEntry {
  int point;
  int row;
  double factor;
};

std::vector<Powers> powers_up_to(int degree, const Powers& counts) {
  std::vector<Powers> all;
  for (int k = 0; k < counts[2]; ++k) {
    for (int j = 0; j < counts[1]; ++j) {
      for (int i = 0; i + j + k <= degree; ++i) all.push_back({i, j, k});
    }
  }
  return all;
}

/// Random points, denser toward the bounds and on the boundary, where polynomials swing most.
std::vector<Position> fitting_points(const ScaledProblem& scaled, int count) {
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
#pragma omp parallel for
  for (int column = 0; column < std::ssize(neurons); ++column) {
    const Powers& neuron = neurons[column];
    for (const auto& [point, row, factor] : entries) {
      system(row, column) +=
          factor * xs(neuron[0], point) * ys(neuron[1], point) * zs(neuron[2], point);
    }
  }
}

/// Writes the guiding conditions into the last rows.
void add_guide(const SeriesBasis& basis, std::span<const Powers> neurons, const Conditions& guide,
               Matrix& system) {
  const int first = system.rows() - guide.rows();
  const double weight = kGuideWeight * std::sqrt(first);
  const std::span<const Powers> layout = jet_layout(guide.dimension);
  for (std::size_t index = 0; index < layout.size(); ++index) {
    std::vector<RowEntry> entries;
    for (const auto& [point, row, weights] : guide.on_loaded.entries) {
      if (weights[index] != 0) entries.push_back({point, first + row, weight * weights[index]});
    }
    if (!entries.empty())
      add_partial(basis, neurons, layout[index], guide.on_loaded.points, entries, system);
  }
  add_scaled(weight, guide.targets, system.column(system.columns() - 1).subspan(first));
}

std::shared_ptr<Series> fit_chebyshev(const Expr& load, const ScaledProblem& scaled, int degree,
                                      const Conditions& guide, Monitor& monitor) {
  const int dimension = scaled.dimension();
  const SeriesBasis basis{.half_sides = scaled.half_sides,
                          .counts = {degree + 1, degree + 1, dimension == 3 ? degree + 1 : 1}};
  const std::vector<Powers> neurons = powers_up_to(degree, basis.counts);
  const int unknowns = static_cast<int>(neurons.size());
  CellSamples samples{fitting_points(scaled, (dimension == 3 ? 2 : 4) * unknowns + 50)};
  samples.weights.resize(samples.points.size());
  const std::vector<double> values = drop_non_finite(load, samples);

  const int count = static_cast<int>(values.size());
  Matrix system(count + guide.rows(), unknowns + 1);
  for (const auto& [factor, partial] : partials_of(scaled.equation)) {
    std::vector<RowEntry> entries(count);
    for (int row = 0; row < count; ++row) entries[row] = {row, row, factor};
    add_partial(basis, neurons, partial, samples.points, entries, system);
  }
  add_guide(basis, neurons, guide, system);
  std::ranges::copy(values, system.column(unknowns).begin());
  const Matrix solution = fit_columns(std::move(system), 1, &monitor, std::sqrt(values.size()));
  Matrix coefficients(basis.counts[0], basis.counts[1] * basis.counts[2]);
  for (int column = 0; column < unknowns; ++column) {
    const auto [i, j, k] = neurons[column];
    coefficients(i, j + basis.counts[1] * k) = solution(column, 0);
  }
  return std::make_shared<Series>(scaled.equation, basis, std::move(coefficients));
}

/// A grid round the domain. The load is kept on the domain and faded out beyond it, so that its
/// sine series converges as fast as its own smoothness allows.
class SineGrid {
 public:
  SineGrid(const ScaledProblem& scaled, int most_modes) : scaled_(scaled) {
    const double longest = std::max(scaled.half_sides[0], scaled.half_sides[1]);
    spacing_ = 2 * longest / (most_modes - 2 * kMargin);
    for (int axis = 0; axis < 2; ++axis) {
      const int count = static_cast<int>(2 * scaled.half_sides[axis] / spacing_) + 2 * kMargin;
      basis_.counts[axis] = count;
      basis_.half_sides[axis] = (count + 1) * spacing_ / 2;
    }
  }

  [[nodiscard]] double spacing() const { return spacing_; }

  [[nodiscard]] std::shared_ptr<Series> fit(const Expr& load, Monitor& monitor) const {
    const auto [across, down, deep] = basis_.counts;
    std::vector<Position> points;
    for (int j = 0; j < down; ++j) {
      for (int i = 0; i < across; ++i) points.push_back({place(0, i), place(1, j), 0});
    }
    Matrix faded = window(points);
    monitor.poll();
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

 private:
  /// In spacings: the width of the Gaussian that softens the window's edge, how far from the domain
  /// that edge lies, and how far the grid reaches.
  static constexpr double kBlur = 2.2;
  static constexpr int kEdge = 14;
  static constexpr int kMargin = 28;

  [[nodiscard]] double place(int axis, int index) const {
    return (index + 1) * spacing_ - basis_.half_sides[axis];
  }

  [[nodiscard]] Matrix sines(int axis) const {
    std::vector<Position> line(basis_.counts[axis]);
    for (int i = 0; i < basis_.counts[axis]; ++i) line[i][axis] = place(axis, i);
    return basis_.table(axis, 0, line);
  }

  [[nodiscard]] Matrix blur(int axis) const {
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

  [[nodiscard]] Matrix window(std::span<const Position> points) const {
    Matrix near(basis_.counts[0], basis_.counts[1]);
#pragma omp parallel for schedule(dynamic, 1024)
    for (std::size_t i = 0; i < points.size(); ++i) {
      near.entries()[i] = scaled_.contains(points[i], kEdge * spacing_) ? 1 : 0;
    }
    return multiply(multiply(blur(0), near), blur(1));
  }

  const ScaledProblem& scaled_;
  SeriesBasis basis_{.kind = SeriesBasis::Kind::sine};
  double spacing_;
};

/// A bound on the potential in space of a source with this integral and this height. It is reached
/// in the middle of a uniform ball.
double highest_potential(double total, double height) {
  return std::cbrt(height) * std::pow(3 * total / (4 * std::numbers::pi), 2.0 / 3) / 2;
}

/// Measures misfits on points that follow every feature of the load.
class Inspector {
 public:
  Inspector(const Expr& load, std::span<const Cell> cells, const ScaledProblem& scaled)
      : is_potential_in_space_(scaled.dimension() == 3 && !scaled.equation.fourth_order) {
    const int dimension = scaled.dimension();
    const int count = 500;
    // A thin domain may hold few of the cells' points.
    add_group(INFINITY, load,
              {scaled.interior_points(count, 2), std::vector(count, scaled.volume() / count)});
    std::map<int, std::vector<Cell>> by_size;
    for (const Cell& cell : cells) {
      double width = INFINITY;
      for (int axis = 0; axis < dimension; ++axis) {
        width = std::min(width, (cell.high[axis] - cell.low[axis]) / scaled.half_sides[axis]);
      }
      by_size[static_cast<int>(std::lround(std::log2(width)))].push_back(cell);
      unresolved_ += cell.spread * cell.volume(dimension);
    }
    for (const auto& [exponent, group] : by_size) {
      add_group(std::exp2(exponent), load, sample_cells(group, dimension, [&](const Position& at) {
                  return scaled.contains(at);
                }));
    }
  }

  [[nodiscard]] double total() const { return total_; }
  /// A bound on the load that the scan could not pin down.
  [[nodiscard]] double unresolved() const { return unresolved_; }

  struct Finding {
    double misfit = 0;
    double doubt = 0;
    double missed_peak = 0;
  };

  /// The fit may have missed what is narrower than `resolution`, as a share of the half-sides.
  [[nodiscard]] Finding inspect(const Series& series, double resolution) const {
    Finding finding{.doubt = unresolved_};
    double unseen = 0;
    double highest_unseen = 0;
    for (const Group& group : groups_) {
      const std::vector<double> fitted = series.load(group.samples.points);
      double misfit = 0;
      double highest = 0;
      for (std::size_t i = 0; i < fitted.size(); ++i) {
        const double error = std::abs(fitted[i] - group.values[i]);
        misfit += group.samples.weights[i] * error;
        highest = std::max(highest, error);
      }
      finding.misfit += misfit;
      finding.doubt += group.width < resolution ? misfit : kHarmOfSeenMisfit * misfit;
      if (group.width >= resolution) continue;
      unseen += misfit;
      highest_unseen = std::max(highest_unseen, highest);
    }
    if (is_potential_in_space_) finding.missed_peak = highest_potential(unseen, highest_unseen);
    return finding;
  }

 private:
  struct Group {
    double width;
    CellSamples samples;
    std::vector<double> values;
  };

  void add_group(double width, const Expr& load, CellSamples samples) {
    std::vector<double> values = drop_non_finite(load, samples);
    for (std::size_t i = 0; i < values.size(); ++i) {
      total_ += samples.weights[i] * std::abs(values[i]);
    }
    groups_.push_back({width, std::move(samples), std::move(values)});
  }

  bool is_potential_in_space_;
  std::vector<Group> groups_;
  double total_ = 0;
  double unresolved_ = 0;
};

std::vector<int> degrees_for(const Operator& equation) {
  // On a soft foundation a low degree would meet a load q by a huge q/k, and not by qr⁴/64.
  if (equation.foundation > 0) return {16, 24, 32};
  if (equation.dimension == 3) return {4, 8, 12, 15, 18, 21, 24};
  return {4, 8, 12, 16, 24, 32};
}

}  // namespace

SmoothFit fit_smooth(const Expr& load, std::span<const Cell> cells, const ScaledProblem& scaled,
                     double accuracy, double least_total, Monitor& monitor, const Guide& guide) {
  const Inspector inspector(load, cells, scaled);
  const double target = accuracy * std::max(inspector.total(), least_total);
  SmoothFit best{.doubt = INFINITY, .total = inspector.total()};
  std::shared_ptr<const Series> previous;
  // Returns whether to stop.
  const auto consider = [&](const std::shared_ptr<const Series>& series, double resolution) {
    const Inspector::Finding finding = inspector.inspect(*series, resolution);
    const bool is_met = finding.misfit <= target;
    if (is_met || !best.series || finding.doubt < best.doubt) {
      // With no coarser fit to show its harm, more of the misfit is in doubt.
      best = {series, is_met ? nullptr : previous,
              finding.doubt + (is_met ? finding.misfit / 4 : 0), best.total};
      best.missed_peak = finding.missed_peak;
    }
    previous = series;
    return is_met || monitor.is_out_of_time();
  };
  for (const int degree : degrees_for(scaled.equation)) {
    if (consider(fit_chebyshev(load, scaled, degree, guide ? guide(degree) : Conditions{}, monitor),
                 1.0 / degree))
      return best;
  }
  const int most_modes = inspector.unresolved() > 1e3 * target ? 512 : 1024;
  for (int modes = 128; scaled.dimension() == 2 && modes <= most_modes; modes *= 2) {
    const SineGrid grid(scaled, modes);
    const double shortest = std::min(scaled.half_sides[0], scaled.half_sides[1]);
    if (consider(grid.fit(load, monitor), grid.spacing() / shortest)) break;
  }
  return best;
}

}  // namespace biritz::lsq
