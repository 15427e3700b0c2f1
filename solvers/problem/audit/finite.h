#pragma once

#include <span>
#include <string>
#include <vector>

#include "solvers/geometry/sampler.h"
#include "solvers/problem/reading/json_field.h"

namespace biritz {

// Data are tested at fixed points, so a file always gets the same verdict.
// Each fails at `field`, and calls the expression by the words in `what`.

/// Row-major, count × dimension.
std::vector<double> test_points(const Sampler& sampler, int count);

/// Tests the interior, and just inside the boundary. With `within`, only where that overlaps it.
void require_finite_inside(const Expr& expression, const Domain& domain, const JsonField& field,
                           const std::string& what, const Domain* within = nullptr);

/// Refuses a formula that is infinite on a part of the boundary, has a pole, or is undefined on
/// a spot too small for `require_finite_inside`.
void require_bounded(const Expr& expression, const Domain& domain, const JsonField& field,
                     const std::string& what);

/// Returns the values that it tested. The expression may use the sampler's normal.
std::vector<double> require_finite_on(const BoundarySampler& sampler, const Expr& expression,
                                      const JsonField& field, const std::string& what);

}  // namespace biritz
