#pragma once

#include <memory>
#include <vector>

#include "engine/graph/expr.h"

namespace biritz {

/// The cubic spline through values on a grid, in any number of dimensions. It has two continuous
/// derivatives, and is exact for cubics. Beyond the grid its last pieces go on.
class GridSpline {
 public:
  /// Each axis has two or more ascending knots. In `values` the last axis runs fastest.
  GridSpline(std::vector<std::vector<double>> knots, const std::vector<double>& values);

  /// Each argument becomes the operand of one `search` in its axis' knots.
  [[nodiscard]] Expr operator()(const ExprVector& arguments) const;

  /// How far it swings beyond the values, midway between them, as a share of their range.
  [[nodiscard]] double overshoot() const { return overshoot_; }

 private:
  std::vector<std::vector<double>> knots_;
  /// For each node 2^d numbers: bit k of the index stands for a second derivative along axis k.
  std::shared_ptr<const std::vector<double>> table_;
  double overshoot_ = 0;
};

}  // namespace biritz
