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

/// A segment or an arc, in numbers that may come from tables.
struct SideNumbers {
  ExprVector start;
  ExprVector velocity;  ///< At the start, as is the normal.
  ExprVector normal;
  Expr turn;
};

CurveFormulas formulas_of(const SideNumbers& side, const Expr& t);
CurveFormulas formulas_of(const Curve& curve, const Expr& t);

}  // namespace biritz
