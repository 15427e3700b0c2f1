#pragma once

#include <vector>

#include "engine/graph/expr.h"
#include "engine/point_set.h"

namespace biritz {

/// A Monte Carlo mean over one point set.
struct Mean {
  Expr integrand;
  PointSet points;
};

/// A sum of means, at most one for each point set.
struct Loss {
  std::vector<Mean> means;
};

/// The integrand may use networks, the coordinates, the set's `uniform` numbers and `step_index`.
Loss mean(const Expr& integrand, const PointSet& points);
Loss operator+(Loss a, const Loss& b);
Loss operator-(const Loss& a, const Loss& b);
/// `factor` is a number or a schedule.
Loss operator*(const Expr& factor, Loss loss);

}  // namespace biritz
