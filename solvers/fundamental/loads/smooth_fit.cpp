#include "solvers/fundamental/loads/smooth_fit.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "solvers/fundamental/loads/chebyshev_fit.h"
#include "solvers/fundamental/loads/sine_grid.h"

namespace biritz::fundamental {
namespace {

/// A misfit that the fit's own points saw swings about 0, and so does far less harm than its size.
constexpr double kHarmOfSeenMisfit = 0.02;

/// A bound on the potential in space of a source with this integral and this height. It is reached
/// in the middle of a uniform ball.
double highest_potential(double total, double height) {
  return std::cbrt(height) * std::pow(3 * total / (4 * std::numbers::pi), 2.0 / 3) / 2;
}

/// Measures misfits on points that follow every feature of the load.
class MisfitMeter {
 public:
  MisfitMeter(const Expr& load, std::span<const Cell> cells, const NormalizedProblem& scaled)
      : is_potential_in_space_(scaled.dimension() == 3 && !scaled.equation.bends()) {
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
  [[nodiscard]] Finding measure(const Series& series, double resolution) const {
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
  if (equation.has_foundation()) return {16, 24, 32};
  if (equation.dimension == 3) return {4, 8, 12, 15, 18, 21, 24};
  return {4, 8, 12, 16, 24, 32};
}

}  // namespace

SmoothFit fit_smooth(const Expr& load, std::span<const Cell> cells, const NormalizedProblem& scaled,
                     double accuracy, double least_total, FitPlace& place,
                     const TieBreaker& tie_breaker) {
  const MisfitMeter meter(load, cells, scaled);
  const double target = accuracy * std::max(meter.total(), least_total);
  SmoothFit best{.doubt = INFINITY, .total = meter.total()};
  std::shared_ptr<const Series> previous;
  // Returns whether to stop.
  const auto consider = [&](const std::shared_ptr<const Series>& series, double resolution) {
    const MisfitMeter::Finding finding = meter.measure(*series, resolution);
    const bool is_met = finding.misfit <= target;
    if (is_met || !best.series || finding.doubt < best.doubt) {
      // With no coarser fit to show its harm, more of the misfit is in doubt.
      best = {series, is_met ? nullptr : previous,
              finding.doubt + (is_met ? finding.misfit / 4 : 0), best.total};
      best.missed_peak = finding.missed_peak;
    }
    previous = series;
    return is_met;
  };
  for (const int degree : degrees_for(scaled.equation)) {
    if (consider(fit_chebyshev(load, scaled, degree,
                               tie_breaker ? tie_breaker(degree) : Conditions{}, place),
                 1.0 / degree))
      return best;
  }
  const int most_modes = meter.unresolved() > 1e3 * target ? 512 : 1024;
  for (int modes = 128; scaled.dimension() == 2 && modes <= most_modes; modes *= 2) {
    const SineGrid grid(scaled, modes);
    const double shortest = std::min(scaled.half_sides[0], scaled.half_sides[1]);
    if (consider(grid.fit(load), grid.spacing() / shortest)) break;
  }
  return best;
}

}  // namespace biritz::fundamental
