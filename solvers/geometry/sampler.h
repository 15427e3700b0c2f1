#pragma once

#include <cstdint>
#include <span>

#include "engine/graph/expr.h"
#include "engine/point_set.h"
#include "solvers/geometry/domain.h"

namespace biritz {

/// Uniform random points, as expressions of `uniform` numbers alone. No expression here names a
/// coordinate, so `position` may be moved and scaled freely.
struct Sampler {
  ExprVector position;
  Expr accept = 1.0;

  [[nodiscard]] PointSet points(std::int64_t count) const { return {count, position, accept}; }
};

struct BoundarySampler : Sampler {
  ExprVector normal;  ///< Of unit length, out of the domain.
  Expr part;          ///< An index into `Domain::parts`.
};

/// Throws ShapeError if the holes leave so little of the domain that most draws would miss it.
Sampler interior_sampler(const Domain& domain);

/// Uniform by measure on the whole boundary, holes included.
BoundarySampler boundary_sampler(const Domain& domain);
/// The same on some of the parts.
BoundarySampler boundary_sampler(const Domain& domain, std::span<const int> parts);

}  // namespace biritz
