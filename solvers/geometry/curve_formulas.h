#pragma once

#include "engine/graph/expr.h"
#include "solvers/geometry/curve.h"

namespace biritz {

/// The functions of `Curve` that have these names, as expressions.
struct CurveFormulas {
  ExprVector point;
  ExprVector normal;
  Expr curvature;
};

CurveFormulas formulas_of(const Curve& curve, const Expr& t);

}  // namespace biritz
