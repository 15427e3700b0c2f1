#include "solvers/fundamental/loads/scan.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>

#include "engine/evaluator.h"
#include "solvers/geometry/quadrature.h"
#include "solvers/intervals/bisection.h"
#include "solvers/intervals/quotient_peaks.h"

namespace biritz::fundamental {
namespace {

constexpr std::size_t kMostCells = 4000;
/// Cells times operations, which bounds the time spent on a huge formula.
constexpr std::size_t kMostWork = 30'000'000;

/// A product or a power that is steeper than this may peak, as an exponential does.
constexpr double kMostSteepness = 64;
/// A peak's tail no longer matters once it has fallen by the exponential of this.
constexpr double kDeepestTail = 36;

/// The axes are sets, with a bit for each.
struct Roughness {
  unsigned steep_axes = 0;
  unsigned switching_axes = 0;
  bool is_near_pole = false;
  bool has_steep_divisor = false;
  double spread = 0;
};

/// Tells what formulas may do between the sample points of a cell.
class CellJudge {
 public:
  CellJudge(const ExprVector& formulas, const Cell& box) : formulas_(formulas) {
    formulas_.bound(box.low, box.high);
    whole_ranges_ = formulas_.ranges();
    has_pole_ = formulas_.unbounded_by_poles(false);
  }

  [[nodiscard]] std::size_t size() const { return formulas_.size(); }

  Roughness operator()(const Cell& cell) {
    formulas_.bound(cell.low, cell.high);
    Roughness roughness;
    for (const int output : formulas_.outputs())
      roughness.spread += formulas_.ranges()[output].width();
    if (roughness.spread == 0) return roughness;
    const std::vector<double> steepness = formulas_.steepness();
    for (int i = 0; i < formulas_.size(); ++i) {
      const unsigned axes = formulas_.axes(i).to_ulong();
      if (formulas_.switches(i) || crosses_cut(i)) roughness.switching_axes |= axes;
      if (formulas_.may_peak(i) || is_steep_product(i, steepness[i])) roughness.steep_axes |= axes;
      if (formulas_.may_peak(i) && has_pole_[i]) roughness.is_near_pole = true;
      if (formulas_.may_peak(i) && formulas_.step(i).op == Op::divide)
        roughness.has_steep_divisor = true;
    }
    return roughness;
  }

 private:
  /// Whether an angle jumps as a function of one variable, such as the place along an edge.
  [[nodiscard]] bool crosses_cut(int i) const {
    const auto& step = formulas_.step(i);
    return step.op == Op::atan2 && formulas_.axes(i).count() == 1 &&
           formulas_.ranges()[step.operands[0]].straddles_zero() &&
           formulas_.ranges()[step.operands[1]].low < 0;
  }

  /// Each of its operations may be tame, and only their nesting steep. A steepness without bound
  /// comes from a switch or a pole, which is judged by itself.
  [[nodiscard]] bool is_steep_product(int i, double steepness) const {
    const Op op = formulas_.step(i).op;
    if (has_pole_[i] || (op != Op::multiply && op != Op::divide && op != Op::pow)) return false;
    if (steepness <= kMostSteepness || !std::isfinite(steepness)) return false;
    const intervals::Interval size = formulas_.ranges()[i].magnitude();
    if (size.high < 8 * size.low) return false;
    const double top = std::min(1.0, whole_ranges_[i].magnitude().high);
    const double depth = std::log(top / size.high);
    return depth < kDeepestTail && steepness > 4 * depth;
  }

  intervals::Enclosure formulas_;
  std::vector<intervals::Interval> whole_ranges_;
  std::vector<bool> has_pole_;  ///< Somewhere in the whole box.
};

/// Cuts the cell in two along each of the axes.
std::vector<Cell> split(const Cell& cell, unsigned axes, double share = 0.5) {
  std::vector<Cell> parts{cell};
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t i = 0, count = parts.size(); (axes >> axis & 1) != 0 && i < count; ++i) {
      parts.push_back(parts[i]);
      parts[i].high[axis] = parts.back().low[axis] =
          std::lerp(cell.low[axis], cell.high[axis], share);
    }
  }
  return parts;
}

double least_side(const Cell& cell, unsigned axes) {
  double least = INFINITY;
  for (int axis = 0; axis < 3; ++axis) {
    if ((axes >> axis & 1) != 0) least = std::min(least, cell.high[axis] - cell.low[axis]);
  }
  return least;
}

/// The axes along which to cut a cell. One is enough for a switch that runs along the others.
unsigned axes_to_cut(const Cell& cell, const Roughness& roughness, CellJudge& judge) {
  const unsigned axes = roughness.steep_axes | roughness.switching_axes;
  if (roughness.switching_axes == 0 || std::has_single_bit(axes)) return axes;
  for (unsigned one = 1; one <= axes; one *= 2) {
    const auto is_clear = [&](const Cell& half) { return judge(half).switching_axes == 0; };
    if ((axes & one) != 0 && std::ranges::any_of(split(cell, one), is_clear)) return one;
  }
  return axes;
}

std::deque<Cell> first_cells(const Cell& box, int dimension) {
  std::deque<Cell> cells{box};
  for (int round = 0; round < (dimension == 3 ? 2 : 3); ++round) {
    // A jump that fell exactly between two cells would show in neither.
    const double share = round == 0 ? 0.4871392651 : 0.5;
    for (std::size_t count = cells.size(); count > 0; --count) {
      for (const Cell& part : split(cells.front(), (1U << dimension) - 1, share))
        cells.push_back(part);
      cells.pop_front();
    }
  }
  return cells;
}

std::vector<double> flattened(std::span<const Position> points) {
  std::vector<double> flat;
  flat.reserve(3 * points.size());
  for (const Position& point : points) flat.insert(flat.end(), point.begin(), point.end());
  return flat;
}

/// Gives a spread to those of the cells in which a quotient peaks between the Gauss points. Where
/// they are many, as along a line, each one of a selection stands for those after it.
void sample_spreads(const Expr& formula, int dimension, std::span<Cell* const> unbounded,
                    const std::function<bool(const Cell&)>& matters) {
  constexpr std::size_t kMostSampled = 64;
  if (unbounded.empty()) return;
  intervals::QuotientPeaks peaks(formula, 3);
  const auto box_matters = [&](const Box& box) {
    Cell cell;
    std::ranges::copy(box.min, cell.low.begin());
    std::ranges::copy(box.max, cell.high.begin());
    return !matters || matters(cell);
  };
  const std::size_t stride = unbounded.size() / kMostSampled + 1;
  for (std::size_t i = 0; i < unbounded.size(); ++i) {
    Cell& cell = *unbounded[i];
    if (i % stride != 0) {
      cell.spread = unbounded[i - 1]->spread;
      continue;
    }
    const CellSamples samples =
        sample_cells({&cell, 1}, dimension, [](const Position&) { return true; });
    const Box box{Point(cell.low.begin(), cell.low.end()),
                  Point(cell.high.begin(), cell.high.end())};
    cell.spread = peaks.highest(box, flattened(samples.points), box_matters).height;
  }
}

}  // namespace

Position Cell::centre() const {
  return {(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2};
}

double Cell::half_diagonal() const {
  return std::hypot(high[0] - low[0], high[1] - low[1], high[2] - low[2]) / 2;
}

double Cell::volume(int dimension) const {
  double product = 1;
  for (int axis = 0; axis < dimension; ++axis) product *= high[axis] - low[axis];
  return product;
}

std::vector<Cell> scan(const ExprVector& formulas, int dimension, const Cell& box,
                       const std::function<bool(const Cell&)>& matters) {
  CellJudge judge(formulas, box);
  const std::size_t most_cells = std::min(kMostCells, kMostWork / (judge.size() + 1));
  std::vector<Cell> cells;
  // Breadth first, so that one long jump cannot use up the cells that another feature needs.
  for (std::deque<Cell> waiting = first_cells(box, dimension); !waiting.empty();) {
    Cell cell = waiting.front();
    waiting.pop_front();
    if (matters && !matters(cell)) continue;
    const Roughness roughness = judge(cell);
    const unsigned axes = axes_to_cut(cell, roughness, judge);
    // Cuts along one axis close in on a line quickly, so they go on for longer.
    std::size_t limit = std::has_single_bit(axes) ? 2 * most_cells : most_cells;
    // Waves all over the box must not use up the cells that lead to the peak of a quotient.
    if (roughness.has_steep_divisor) limit += most_cells / 4;
    if (axes != 0 && least_side(cell, axes) > intervals::kSmallestSide &&
        cells.size() + waiting.size() < limit) {
      if (roughness.steep_axes != 0 && (roughness.steep_axes & ~axes) == 0)
        cell.feature_size = least_side(cell, roughness.steep_axes) / 2;
      for (const Cell& part : split(cell, axes)) waiting.push_back(part);
      continue;
    }
    cell.resolved = axes == 0;
    if (!cell.resolved && !(roughness.is_near_pole && std::isfinite(roughness.spread)))
      cell.spread = roughness.spread;
    cells.push_back(cell);
  }
  std::vector<Cell*> unbounded;
  for (Cell& cell : cells) {
    if (!std::isfinite(cell.spread)) unbounded.push_back(&cell);
  }
  sample_spreads(sum(formulas), dimension, unbounded, matters);
  return cells;
}

CellSamples sample_cells(std::span<const Cell> cells, int dimension,
                         const std::function<bool(const Position&)>& keep) {
  const std::span<const Node1d> rule = gauss(cells.size() < 1000 ? 4 : 2);
  const auto per_cell = static_cast<std::size_t>(std::pow(rule.size(), dimension));
  CellSamples samples;
  for (const Cell& cell : cells) {
    for (std::size_t number = 0; number < per_cell; ++number) {
      Position point{};
      double weight = cell.volume(dimension);
      std::size_t digits = number;
      for (int axis = 0; axis < dimension; ++axis, digits /= rule.size()) {
        point[axis] = std::lerp(cell.low[axis], cell.high[axis], rule[digits % rule.size()].at);
        weight *= rule[digits % rule.size()].weight;
      }
      if (!keep(point)) continue;
      samples.points.push_back(point);
      samples.weights.push_back(weight);
    }
  }
  return samples;
}

std::vector<double> drop_non_finite(const Expr& formula, CellSamples& samples) {
  std::vector<double> values = values_of(formula, samples.points);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) continue;
    samples.points[kept] = samples.points[i];
    samples.weights[kept] = samples.weights[i];
    values[kept++] = values[i];
  }
  samples.points.resize(kept);
  samples.weights.resize(kept);
  values.resize(kept);
  return values;
}

std::vector<double> values_of(const Expr& formula, std::span<const Position> points) {
  return Evaluator({formula}, 3)(flattened(points), 0);
}

}  // namespace biritz::fundamental
