#pragma once

#include <vector>

#include "engine/graph/expr.h"
#include "solvers/geometry/sampler.h"
#include "solvers/neural/boundary_data.h"
#include "solvers/neural/scaling.h"
#include "solvers/problem/problem.h"

namespace biritz {

/// One Poisson problem of the chain: −Δv_k = factor_of_next·v_(k+1) + source.
struct Link {
  double factor_of_next = 0;  ///< 0 in the last link.
  Expr source;                ///< 0 in all but the last.
  /// Where `BoundaryData::fixes_value` holds for v_0, and `fixes_laplacian` for the others.
  Expr boundary_value;
};

/// A problem in the networks' units. Its data are expressions of the samplers' `uniform` numbers,
/// so they hold on any number of points drawn from those.
struct ScaledProblem {
  Sampler interior;
  BoundarySampler boundary;
  /// ρ = |∂Ω|/|Ω|. It turns a mean over the boundary into the same units as one over the interior.
  double rho = 0;
  double eigenvalue = 0;  ///< See `loosened_eigenvalue`.
  Expr source;            ///< (−Δ)^order ũ = source.
  BoundaryData data;      ///< Of ũ.
  /// The same equation for the networks v_k of `Scaling::link_sizes`, of which v_0 is ũ.
  std::vector<Link> links;

  [[nodiscard]] int order() const { return static_cast<int>(links.size()); }
};

ScaledProblem scale_problem(const Problem& problem, const Scaling& scaling);
/// The same on other samplers than the domain's uniform ones, given in the problem's own units.
ScaledProblem scale_problem(const Problem& problem, const Scaling& scaling, const Sampler& inside,
                            const BoundarySampler& edge);

}  // namespace biritz
