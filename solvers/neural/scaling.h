#pragma once

#include <vector>

#include "engine/graph/expr.h"
#include "solvers/problem/problem.h"

namespace biritz {

/// The units in which the networks work: x = origin + length·ξ and u = offset + size·ũ.
///
/// A network starts near 0, with weights that suit inputs and outputs of about 1. In a problem's
/// own units it may never reach the solution.
struct Scaling {
  Point origin;
  double length = 1;
  double offset = 0;
  double size = 1;
  /// The coupled methods have a chain of networks, one for each order of the equation:
  /// v_k = (−Δ)^k ũ / link_sizes[k]. The first size is 1.
  std::vector<double> link_sizes{1};

  /// ξ, from expressions for x.
  [[nodiscard]] ExprVector to_scaled(const ExprVector& x) const;
};

/// Changes nothing.
Scaling raw_scaling(const Problem& problem);

/// Centres the domain in a unit box, and sizes u from the problem's data. It never reads `exact`.
Scaling fitted_scaling(const Problem& problem);

/// Roughly the lowest eigenvalue of −Δ with u = 0 on the boundary, and so the ratio of −Δu to u in
/// a smooth solution. It is exact for a box.
double lowest_eigenvalue(const Domain& domain);

/// The same with the problem's own conditions. Neumann and Robin parts hold u more loosely than
/// Dirichlet ones, so a source lifts it further.
double loosened_eigenvalue(const Problem& problem);

}  // namespace biritz
