#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/math/ops.h"

namespace biritz::lsq {

/// A range that holds every value of an expression on a box, but for rounding.
struct Interval {
  double low = 0;
  double high = 0;

  [[nodiscard]] double width() const { return high - low; }
  [[nodiscard]] bool straddles_zero() const { return low < 0 && high > 0; }
  [[nodiscard]] Interval magnitude() const {
    return {std::max({0.0, low, -high}), std::max(high, -low)};
  }
};

/// The range of an operation. `same` tells that its first two operands are one expression.
Interval enclose(Op op, Interval a, Interval b, Interval c, bool same);

/// What an operation may do between the sample points of a box.
enum class Behaviour : unsigned char {
  tame,
  steep,     ///< It may peak or swing.
  singular,  ///< It may grow as a power of the distance from some point, which shows from afar.
  switching,
};

Behaviour behaviour_of(Op op, Interval a, Interval b);

}  // namespace biritz::lsq
