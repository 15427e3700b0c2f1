#include "solvers/intervals/census.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "kernels/op_table.h"

namespace biritz::intervals {
namespace {

/// A bell of this steepness is about a sixth of the box wide.
constexpr double kMostSteepness = 32;
/// A sharp step may pass the values that the points met by this many times their spread.
constexpr double kMostExcess = 8;
/// Where a coordinate enters a step twice, its bounds alone can be about this much too wide.
constexpr double kMostExcessIfLoose = 1e3;
/// A smooth step is remote if its bound is this many times all that the points met.
constexpr double kRemoteRatio = 1e8;
/// Where their operands are smaller than this, tanh, erf, atan and exp turn.
constexpr double kTurningZone = 2;

using Column = std::vector<double>;

/// Steep enough, these are switches too. With exp that takes a quotient, as in the logistic curve.
bool is_soft_switch(Op op) {
  return op == Op::tanh || op == Op::erf || op == Op::atan || op == Op::exp;
}

Column values_at(const Instruction& step, std::span<const double> points, int dimension,
                 const std::vector<Column>& columns) {
  Column values(points.size() / dimension, step.constant);
  if (step.op == Op::input) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = points[i * dimension + step.index];
  } else if (step.op != Op::constant) {
    const auto fill = for_arithmetic_op(step.op, [](auto tag) {
      return +[](const double* a, const double* b, const double* c, Column& out) {
        for (std::size_t i = 0; i < out.size(); ++i) {
          out[i] = apply<decltype(tag)::value>(a[i], b[i], c[i]);
        }
      };
    });
    const auto operand = [&](int i) {
      return columns[step.operands[i < operand_count(step.op) ? i : 0]].data();
    };
    fill(operand(0), operand(1), operand(2), values);
  }
  return values;
}

Interval reached_by(int quorum, Column values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (std::ssize(values) < quorum) return {};
  const auto in_order = [&](auto comes_first) {
    std::ranges::partial_sort(values, values.begin() + quorum, comes_first);
    return values[quorum - 1];
  };
  const double low = in_order(std::less());
  const double high = in_order(std::greater());
  return {std::min(low, high), std::max(low, high)};
}

}  // namespace

std::vector<bool> sharp_steps(const Enclosure& formula) {
  const std::vector<double> steepness = formula.steepness();
  std::vector<bool> is_sharp(formula.size());
  for (int i = 0; i < formula.size(); ++i) {
    is_sharp[i] = !(steepness[i] <= kMostSteepness) || formula.switches(i) ||
                  std::ranges::any_of(operands_of(formula.step(i)),
                                      [&](int operand) -> bool { return is_sharp[operand]; });
  }
  return is_sharp;
}

/// The side of a switch on which each point lies.
struct Census::Outcomes {
  int step = 0;
  std::vector<signed char> is_positive;
  double fingerprint = 0;  ///< Equal for switches that have one test, but for its sign.
};

Census::Census(const Enclosure& formula, std::span<const double> points, int dimension, int quorum)
    : formula_(formula), quorum_(quorum), met_(formula.size()) {
  const std::vector<bool> is_sharp = sharp_steps(formula);
  // A bound that passes through 0 may only be too wide, and hide a narrow peak.
  const std::vector<bool> has_pole = formula.unbounded_by_poles(true);
  std::vector<int> last_use(formula.size());
  for (int i = 0; i < formula.size(); ++i) {
    for (const int operand : operands_of(formula.step(i))) last_use[operand] = i;
  }
  std::vector<Column> columns(formula.size());
  std::vector<Outcomes> switches;
  for (int i = 0; i < formula.size(); ++i) {
    const Instruction& step = formula.step(i);
    columns[i] = values_at(step, points, dimension, columns);
    met_[i].is_sharp = is_sharp[i];
    met_[i].has_pole = has_pole[i];
    met_[i].is_loose =
        (operand_count(step.op) > 1 && step.operands[0] != step.operands[1] &&
         !formula.has_independent_operands(i)) ||
        std::ranges::any_of(operands_of(step), [&](int operand) { return met_[operand].is_loose; });
    if (is_sharp[i] || may_grow_with_dimension(i)) met_[i].values = reached_by(quorum, columns[i]);
    if (is_sharp[i] && (is_switch(step.op) || is_soft_switch(step.op))) {
      count_sides(i, columns[operands_of(step).front()], columns[operands_of(step).back()],
                  switches);
    }
    for (const int operand : operands_of(step)) {
      if (last_use[operand] == i) columns[operand] = Column();
    }
  }
}

void Census::count_sides(int i, std::span<const double> a, std::span<const double> b,
                         std::vector<Outcomes>& earlier) {
  const Op op = formula_.step(i).op;
  Outcomes own{.step = i};
  int negative = 0;
  int positive = 0;
  int turning = 0;
  for (std::size_t point = 0; point < a.size(); ++point) {
    const double test = switch_test(op, {a[point], a[point]}, {b[point], b[point]}).high;
    own.is_positive.push_back(test > 0 ? 1 : 0);
    if (std::isfinite(test)) own.fingerprint += static_cast<double>(point) * std::abs(test);
    negative += test < 0 ? 1 : 0;
    positive += test > 0 ? 1 : 0;
    turning += std::abs(test) < kTurningZone ? 1 : 0;
  }
  if (is_switch(op)) {
    met_[i].lacks_negative_side = negative < quorum_;
    met_[i].lacks_positive_side = positive < quorum_;
  } else if (turning >= quorum_) {
    return;
  }
  if (std::min(negative, positive) < quorum_) return;
  for (const Outcomes& other : earlier) {
    if (other.fingerprint == own.fingerprint) continue;
    const int differing =
        std::transform_reduce(own.is_positive.begin(), own.is_positive.end(),
                              other.is_positive.begin(), 0, std::plus(), std::bit_xor());
    const int agreeing = static_cast<int>(a.size()) - differing;
    if (std::min(differing, agreeing) >= quorum_) continue;
    met_[i].twin = other.step;
    met_[i].opposes_twin = agreeing < differing;
    break;
  }
  earlier.push_back(std::move(own));
}

/// The bounds of other steps can be far too wide, and their tails are not exponential.
bool Census::may_grow_with_dimension(int i) const {
  const Instruction& step = formula_.step(i);
  if (formula_.axes(i).count() < 2) return false;
  if (step.op != Op::multiply) {
    return step.op == Op::exp || step.op == Op::sinh || step.op == Op::cosh || step.op == Op::pow;
  }
  return formula_.has_independent_operands(i) && formula_.axes(step.operands[0]).any();
}

Census::Doubt Census::narrow_part() const {
  Doubt doubt;
  std::vector<bool> is_unmet(formula_.size());
  for (int i = 0; i < formula_.size(); ++i) {
    const Met& met = met_[i];
    if (!met.is_sharp) continue;
    const Interval range = formula_.ranges()[i];
    const double slack = (met.is_loose ? kMostExcessIfLoose : kMostExcess) * met.values.width();
    bool is_open = !met.has_pole &&
                   (range.low < met.values.low - slack || range.high > met.values.high + slack);
    if (met.twin || met.lacks_negative_side || met.lacks_positive_side) {
      const Interval test = formula_.test_of(i);
      bool is_on_new_side =
          (test.low < 0 && met.lacks_negative_side) || (test.high > 0 && met.lacks_positive_side);
      bool is_decided = !test.straddles_zero();
      if (met.twin) {
        const Interval other = formula_.test_of(*met.twin);
        is_decided = is_decided && !other.straddles_zero();
        is_on_new_side = !is_decided || ((test.high > 0) != (other.high > 0)) != met.opposes_twin;
        if (is_on_new_side) doubt.axes |= formula_.axes(*met.twin);
      }
      doubt.is_sure = doubt.is_sure || (is_on_new_side && is_decided);
      is_open = is_open || is_on_new_side;
    }
    is_unmet[i] = is_open;
    if (is_open) doubt.axes |= formula_.axes(i);
  }
  if (doubt.axes.any()) doubt.height = height_from(is_unmet);
  return doubt;
}

Census::RemotePart Census::remote_part() const {
  std::vector<bool> is_unmet(formula_.size());
  double least_met = 1;
  for (int i = 0; i < formula_.size(); ++i) {
    if (met_[i].is_sharp || !may_grow_with_dimension(i)) continue;
    const double met = met_[i].values.magnitude().high / formula_.ranges()[i].magnitude().high;
    is_unmet[i] = met < 1 / kRemoteRatio;
    least_met = std::fmin(least_met, met);
  }
  const double height = height_from(is_unmet);
  return {height, least_met * height};
}

/// Bounds the change in the formula if each of these steps were given a value that the points met.
double Census::height_from(const std::vector<bool>& is_unmet) const {
  std::vector<Interval> ranges = formula_.ranges();
  std::vector<Interval> changes(formula_.size());
  for (int i = 0; i < formula_.size(); ++i) {
    const Instruction& step = formula_.step(i);
    if (operands_of(step).empty()) continue;
    const auto [a, b, c] = step.operands;
    const Met& met = met_[i];
    const bool is_changed = std::ranges::any_of(
        operands_of(step), [&](int operand) { return changes[operand].width() != 0; });
    if (is_unmet[i]) {
      const double nearest = met.values.nearest_to(ranges[i].low);
      const bool is_kink = step.op == Op::abs || step.op == Op::min || step.op == Op::max;
      ranges[i] = join(ranges[i], met.twin && !is_kink ? met.values : Interval{nearest, nearest});
    } else if (met.has_pole || is_changed) {
      ranges[i] = formula_.range_from(i, ranges);
      if (!is_changed && !std::isfinite(ranges[i].width())) ranges[i] = met.values;
    }
    if (!is_unmet[i] && !is_changed) continue;
    changes[i] = {-ranges[i].width(), ranges[i].width()};
    if (is_unmet[i]) continue;
    if (step.op == Op::add || step.op == Op::subtract) {
      changes[i] = enclose(Op::add, changes[a], changes[b]);
    } else if (step.op == Op::multiply) {
      changes[i] = enclose(Op::add, enclose(Op::multiply, changes[a], ranges[b]),
                           enclose(Op::multiply, changes[b], ranges[a]));
    } else if (step.op == Op::negate || (step.op == Op::divide && changes[b].width() == 0)) {
      changes[i] = enclose(step.op, changes[a], ranges[b]);
    }
  }
  const double height = changes[formula_.outputs().front()].high;
  return std::isnan(height) ? INFINITY : height;
}

}  // namespace biritz::intervals
