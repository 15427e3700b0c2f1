#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/evaluator.h"
#include "solvers/intervals/enclosure.h"

namespace biritz::intervals {

/// Finds the peaks of quotients such as sin(t)/t, which have no bound in any box round t = 0. It
/// closes in on a zero of each divisor. There the values level off, which those of a pole never do.
class QuotientPeaks {
 public:
  struct Peak {
    double height = 0;  ///< Beyond the values that were met. 0 if there is no peak, and infinite
    ///< if it is too narrow for doubles to reach.
    double width = 0;  ///< Roughly, as a share of the box's side.
    Point at;
  };
  using Filter = std::function<bool(const Box&)>;

  QuotientPeaks(const Expr& formula, int dimension);

  /// The highest one that stands far out from the values at these row-major points. Boxes for
  /// which `matters` is false are left out.
  Peak highest(const Box& box, std::span<const double> met_points, const Filter& matters);

 private:
  [[nodiscard]] bool is_unbounded_quotient(int step) const;
  bool varies_below_rounding(Box place);
  std::vector<double> values_along(int step, std::span<const Box> path);

  Enclosure enclosure_;
  Evaluator evaluator_;
};

}  // namespace biritz::intervals
