#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "engine/graph/expr.h"
#include "kernels/program.h"
#include "solvers/geometry/checks.h"
#include "solvers/intervals/interval.h"

namespace biritz::intervals {

using AxisSet = std::bitset<kMaxDimension>;

inline std::span<const int> operands_of(const Instruction& step) {
  return std::span(step.operands).first(operand_count(step.op));
}

/// Formulas as a list of steps, each with bounds on the last box that it was given. Lines and
/// points at which a comparison has equal sides do not count.
class Enclosure {
 public:
  explicit Enclosure(const ExprVector& formulas);

  [[nodiscard]] int size() const { return static_cast<int>(program_.code.size()); }
  [[nodiscard]] const Instruction& step(int i) const { return program_.code[i]; }
  [[nodiscard]] const std::vector<int>& outputs() const { return program_.outputs; }
  /// Those on which a step depends.
  [[nodiscard]] const AxisSet& axes(int i) const { return axes_[i]; }
  /// Whether the first two operands of a step have no axis in common.
  [[nodiscard]] bool has_independent_operands(int i) const;

  /// From now on only the points of this ball count, or those of its surface. In many dimensions
  /// they are far from filling a box. Any further axes stay free.
  void confine_to(const Ball& ball, bool is_surface);

  void bound(std::span<const double> low, std::span<const double> high);
  void bound(const Box& box) { bound(box.min, box.max); }
  [[nodiscard]] const std::vector<Interval>& ranges() const { return ranges_; }
  /// Of a step that has operands, if those have these ranges.
  [[nodiscard]] Interval range_from(int i, std::span<const Interval> ranges) const;
  /// Of a step, by the functions of solvers/intervals/interval.h.
  [[nodiscard]] Interval test_of(int i) const { return on_operands(switch_test, i); }
  [[nodiscard]] bool switches(int i) const { return on_operands(is_switching, i); }
  [[nodiscard]] bool may_peak(int i) const { return on_operands(is_steep, i); }

  /// For each step, whether it has no bound because some divisor, or the operand of a logarithm or
  /// a power, may be 0. If `must_touch`, an operand whose bounds pass through 0 does not count.
  [[nodiscard]] std::vector<bool> unbounded_by_poles(bool must_touch) const;

  /// For each step, a bound on its slope along any one axis, in units of its largest magnitude over
  /// the box's side. It is n for xⁿ on [0, 1], however that is written, and infinite at a jump.
  [[nodiscard]] std::vector<double> steepness() const;

 private:
  template <class Answer>
  Answer on_operands(Answer (*question)(Op, Interval, Interval), int i) const {
    return question(step(i).op, ranges_[step(i).operands[0]], ranges_[step(i).operands[1]]);
  }

  Program program_;
  std::vector<AxisSet> axes_;
  std::vector<bool> may_be_flat_;  ///< Constant on some volume, though not everywhere.
  std::vector<Interval> limits_;
  std::vector<Interval> ranges_;
};

}  // namespace biritz::intervals
