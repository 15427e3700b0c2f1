#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/math/ops.h"

namespace biritz::intervals {

/// A range that holds every value of an expression on a box, but for rounding.
struct Interval {
  double low = 0;
  double high = 0;

  [[nodiscard]] double width() const { return high - low; }
  [[nodiscard]] bool straddles_zero() const { return low < 0 && high > 0; }
  [[nodiscard]] bool holds_zero() const { return low <= 0 && high >= 0; }
  [[nodiscard]] Interval magnitude() const {
    return {std::max({0.0, low, -high}), std::max(high, -low)};
  }
  [[nodiscard]] double nearest_to(double value) const { return std::clamp(value, low, high); }
};

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr Interval kAnything{-kInfinity, kInfinity};

inline Interval join(Interval a, Interval b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// The range of an operation. `same` tells that its first two operands are one expression.
Interval enclose(Op op, Interval a, Interval b = {}, Interval c = {}, bool same = false);

/// Whether it jumps or kinks where its operand passes some value, or its second operand.
bool is_switch(Op op);

/// Whether its value is one of a few, by the outcome of a test.
bool is_jump(Op op);
/// A quantity whose sign tells the side of a switch or a jump. The steps of floor take turns.
Interval switch_test(Op op, Interval a, Interval b);
/// Whether a switch takes both sides on these ranges.
bool is_switching(Op op, Interval a, Interval b);
/// Whether it may peak, swing or have a pole between a few samples of these ranges.
bool is_steep(Op op, Interval a, Interval b);

}  // namespace biritz::intervals
