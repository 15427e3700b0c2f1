#pragma once

#include <vector>

#include "solvers/problem/plates/edges.h"
#include "solvers/problem/problem.h"

// The corners of a plate with a `PlateLaw` at which networks cannot follow the forces.
namespace biritz {

/// 2 if the moments may be unbounded toward it, 3 if only the shear may, and otherwise 4.
int rough_order(const Problem& problem, const Junction& junction);

struct RoughCorner {
  Junction junction;
  int order = 2;  ///< Its `rough_order`.
  /// Whether the moments grow so slowly there that the residuals nearby can be given less weight.
  bool is_mild = false;
};

std::vector<RoughCorner> rough_corners(const Problem& problem);

/// A factor for residuals. It falls as this power of the distance to each mild corner.
Expr fading(const Problem& problem, double power);

}  // namespace biritz
