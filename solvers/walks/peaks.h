#pragma once

#include <functional>
#include <vector>

#include "engine/graph/expr.h"
#include "solvers/geometry/shape.h"

namespace biritz::walks {

/// Finds the peaks of formulas, however narrow and in any dimension, by closing in on the largest
/// bound that interval arithmetic gives. It finds one peak for each term of a sum.
class PeakSearch {
 public:
  /// Whether a ball with this centre and radius may reach the region of interest.
  using Reaches = std::function<bool(const Point&, double)>;

  /// Points of the box near which the formula may change sharply. All calls share a limit on their
  /// work, past which they find nothing.
  std::vector<Point> find(const Expr& formula, const Box& box, const Reaches& reaches);

 private:
  double operations_left_ = 1e7;
};

}  // namespace biritz::walks
