#pragma once

#include "engine/network.h"
#include "solvers/problem/residuals.h"

namespace biritz {

/// What stands for the unknowns: expressions of the inputs, in the problem's own units.
struct Ansatz {
  ExprVector fields;
  ExprVector parameters;

  /// Takes the place of their symbols in `expression`.
  [[nodiscard]] Expr put_into(const Pde& pde, const Expr& expression) const {
    return bind_unknowns(pde, expression, fields, parameters);
  }
};

/// An answer on one span of time, as expressions. A problem without time has one.
struct TimeWindow {
  double end = 0;  ///< It starts where the one before it ends.
  Ansatz ansatz;
  Weights weights;  ///< Of the networks and scalars that `ansatz` reads, and of no others.
};

}  // namespace biritz
