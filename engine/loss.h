#pragma once

#include <vector>

#include "engine/graph/expr.h"
#include "engine/point_set.h"

namespace biritz {

/// A Monte Carlo mean over one point set.
struct Mean {
  Expr integrand;
  PointSet points;
  bool is_squared = false;
};

/// A sum of terms, one for each call of `mean` or `squared_mean`, in the order in which they were
/// added.
struct Loss {
  std::vector<Mean> terms;

  /// Each once, in the order of their first terms. Terms on one set share their points.
  [[nodiscard]] std::vector<PointSet> point_sets() const;
};

/// The integrand may use networks, the coordinates, the set's `uniform` numbers, `step_index` and
/// tables.
Loss mean(const Expr& integrand, const PointSet& points);
/// The square of that mean, for a constraint such as ∫u² = 1. Only Gauss-Newton takes it.
Loss squared_mean(const Expr& integrand, const PointSet& points);
Loss operator+(Loss a, const Loss& b);
Loss operator-(const Loss& a, const Loss& b);
/// `factor` is a number or a schedule, and may read `Table::entry`.
Loss operator*(const Expr& factor, Loss loss);

}  // namespace biritz
