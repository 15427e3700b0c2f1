#pragma once

#include "engine/graph/expr.h"
#include "solvers/geometry/cubature.h"

// Formulas of the coordinates, as a plate's section, foundation and load are.
namespace biritz {

/// Whether it may have a step or a kink in the domain.
bool may_kink(const Expr& formula, const Domain& domain);

/// A rule for this formula times a smooth function, to four digits or more.
Cubature rule_for(const Expr& formula, const Domain& domain);

double integral_over(const Domain& domain, const Expr& formula);

}  // namespace biritz
