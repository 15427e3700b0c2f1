#include "solvers/intervals/spikes.h"

#include <algorithm>
#include <cmath>

#include "solvers/formula/summands.h"
#include "solvers/intervals/bisection.h"

namespace biritz::intervals {
namespace {

/// Each try finds another place on a switch, where the other factors may not be 0.
constexpr int kMostTries = 16;
/// Tries times switches times regions times steps.
constexpr int kMostTrySteps = 20'000;
/// The neighbours of a tie lie this many times further off than its place is in doubt.
constexpr double kNeighbourhood = 256;
constexpr int kPointsForMeasure = 1000;

bool is_undefined_somewhere(const Enclosure& formula) {
  for (int i = 0; i < formula.size(); ++i) {
    const Op op = formula.step(i).op;
    const bool first = formula.ranges()[formula.step(i).operands[0]].holds_zero();
    const bool second = formula.ranges()[formula.step(i).operands[1]].holds_zero();
    if (((op == Op::log || op == Op::pow) && first) || (op == Op::divide && second) ||
        (op == Op::atan2 && first && second)) {
      return true;
    }
  }
  return false;
}

/// The range of each step if every jump that may be tied in the formula's box is so.
std::vector<Interval> ranges_on_ties(const Enclosure& formula) {
  std::vector<Interval> ranges = formula.ranges();
  for (int i = 0; i < formula.size(); ++i) {
    const Op op = formula.step(i).op;
    const auto [a, b, c] = formula.step(i).operands;
    if (is_jump(op) && switch_test(op, ranges[a], ranges[b]).holds_zero()) {
      const double tie = op == Op::floor ? std::round(ranges[a].high) : 0;
      ranges[i] = enclose(op, {tie, tie}, {}, ranges[c]);
    } else if (operand_count(op) > 0) {
      ranges[i] = formula.range_from(i, ranges);
    }
  }
  return ranges;
}

class SpikeSearch {
 public:
  SpikeSearch(const Expr& formula, std::span<const Region> regions)
      : formula_({formula}), regions_(regions) {}

  bool run(int least_tries) {
    std::vector<int> jumps;
    for (int i = 0; i < formula_.size(); ++i) {
      if (is_jump(formula_.step(i).op)) jumps.push_back(i);
    }
    if (jumps.empty()) return false;
    const auto affordable = kMostTrySteps / std::ssize(jumps) / std::ssize(regions_);
    for (int left = std::clamp<int>(affordable / formula_.size(), least_tries, kMostTries);
         left > 0; --left) {
      for (const Region& region : regions_) {
        for (const int jump : jumps) {
          const Descent descent = close_in_on_tie(jump, region.bounds);
          if (descent.is_complete && has_spike_in(descent.boxes.back())) return true;
        }
      }
    }
    return false;
  }

 private:
  double draw(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  Descent close_in_on_tie(int jump, Box box) {
    const Instruction& step = formula_.step(jump);
    AxisSet axes = formula_.axes(step.operands[0]);
    if (operand_count(step.op) == 2) axes = formula_.axes(jump);
    for (std::size_t axis = 0; axis < box.min.size(); ++axis) {
      if (!axes[axis]) box.min[axis] = box.max[axis] = draw(box.min[axis], box.max[axis]);
    }
    const auto may_tie = [&](const Box&) { return formula_.test_of(jump).holds_zero(); };
    return close_in(formula_, axes, box, may_tie, random_);
  }

  /// The hull of each step's values at some pairs of points on opposite sides of a tiny box.
  std::vector<Interval> ranges_around(const Box& place) {
    std::vector<Interval> hulls(formula_.size(), {kInfinity, -kInfinity});
    for (int pair = 0; pair < 4; ++pair) {
      Box ends = place;
      for (std::size_t axis = 0; axis < ends.min.size(); ++axis) {
        const double offset = kNeighbourhood * draw(-1, 1) * (place.max[axis] - place.min[axis]);
        ends.min[axis] -= offset;
        ends.max[axis] += offset;
      }
      for (const Point& end : {ends.min, ends.max}) {
        formula_.bound({end, end});
        std::ranges::transform(hulls, formula_.ranges(), hulls.begin(), join);
      }
    }
    return hulls;
  }

  bool has_spike_in(Box place) {
    for (std::size_t axis = 0; axis < place.min.size(); ++axis) {
      // Rounding may put the ties of two forms of one test a little apart.
      const double margin = place.max[axis] - place.min[axis];
      place.min[axis] -= margin;
      place.max[axis] += margin;
    }
    formula_.bound(place);
    if (is_undefined_somewhere(formula_)) return false;
    const std::vector<Interval> on = ranges_on_ties(formula_);
    const std::vector<Interval> around = ranges_around(place);
    for (int i = 0; i < formula_.size(); ++i) {
      // Two pieces that both claim their common border at most double the value there.
      const double height = on[i].magnitude().low;
      if (height > 2.001 * around[i].magnitude().high && around[i].width() < 1e-3 * height &&
          !reaches_with_measure(i, height)) {
        return true;
      }
    }
    return false;
  }

  /// A test can be tied on a whole edge.
  bool reaches_with_measure(int step, double height) {
    return std::ranges::any_of(regions_, [&](const Region& region) {
      const std::vector<double> points = region.points(kPointsForMeasure);
      const std::size_t dimension = region.bounds.min.size();
      for (std::size_t first = 0; first < points.size(); first += dimension) {
        const auto point = std::span(points).subspan(first, dimension);
        formula_.bound(point, point);
        if (formula_.ranges()[step].magnitude().low > 0.99 * height) return true;
      }
      return false;
    });
  }

  Enclosure formula_;
  std::span<const Region> regions_;
  std::minstd_rand random_;
};

}  // namespace

bool has_spike(const Expr& formula, std::span<const Region> regions) {
  // One term's guard must not excuse another term, and yet several may make a spike together.
  const ExprVector terms = summands(formula);
  return std::ranges::any_of(terms,
                             [&](const Expr& term) { return SpikeSearch(term, regions).run(1); }) ||
         (terms.size() > 1 && SpikeSearch(formula, regions).run(0));
}

}  // namespace biritz::intervals
