#pragma once

#include <functional>
#include <vector>

#include "engine/graph/expr.h"
#include "solvers/fundamental/basis/jet.h"

namespace biritz::fundamental {

struct Cell {
  Position low{};
  Position high{};
  /// The cell's width if it had to be this small for a steep function, or else 0.
  double feature_size = 0;
  /// False if the formulas may still jump, kink or peak inside.
  bool resolved = true;
  /// For an unresolved cell, a bound on how much they vary in it. It is 0 near a pole, which shows
  /// from afar, and sampled where a quotient such as sin(t)/t hides a peak.
  double spread = 0;

  [[nodiscard]] Position centre() const;
  [[nodiscard]] double half_diagonal() const;
  [[nodiscard]] double volume(int dimension) const;
};

/// Divides a box into cells on which a few points tell all there is to know of the formulas. It
/// bounds each of their operations by interval arithmetic, so no peak or patch is too small to be
/// found. Cells for which `matters` is false are left out.
std::vector<Cell> scan(const ExprVector& formulas, int dimension, const Cell& box,
                       const std::function<bool(const Cell&)>& matters = {});

/// The points and weights of a quadrature.
struct CellSamples {
  std::vector<Position> points;
  std::vector<double> weights;
};

/// Those Gauss points of the cells for which `keep` is true.
CellSamples sample_cells(std::span<const Cell> cells, int dimension,
                         const std::function<bool(const Position&)>& keep);

/// The formula's values at the samples, less those samples at which it is not finite.
std::vector<double> drop_non_finite(const Expr& formula, CellSamples& samples);

/// A formula of up to three coordinates at each of the points.
std::vector<double> values_of(const Expr& formula, std::span<const Position> points);

}  // namespace biritz::fundamental
