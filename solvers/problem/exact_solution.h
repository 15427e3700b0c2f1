#pragma once

#include <map>
#include <string>
#include <vector>

#include "solvers/problem/audit/exact_audit.h"
#include "solvers/problem/problem.h"
#include "solvers/problem/reading/json_field.h"

namespace biritz {

/// A file's `exact`, and the data that follow from it. A derivative is built once, when first used.
class ExactSolution {
 public:
  ExactSolution(Expr u, const Domain& domain, JsonField field);

  [[nodiscard]] const JsonField& field() const { return field_; }
  ExactAudit& audit() { return audit_; }
  /// For a message, such as: the slope derived from "sin(x)".
  [[nodiscard]] std::string derived(std::string_view datum) const;

  /// Δ^power u.
  Expr laplacian_power(int power);
  Expr source(const Equation& equation);

  // These are as `ConditionType` defines them, for a condition with these coefficients.
  BoundaryDatum slope();
  BoundaryDatum robin_value(const Expr& coefficient);
  BoundaryDatum moment(const Plate& plate, const Expr& rotational_stiffness);
  BoundaryDatum shear(const Plate& plate, const Expr& stiffness);

  /// The force that holds a corner of a 2-D plate in this shape, or 0 if it is only rounding.
  double corner_force(const Plate& plate, const Curve& before, const Curve& after, double size);

 private:
  const ExprVector& gradient_of(const Expr& function);
  /// All those of this order, row-major.
  ExprVector derivatives(int order);

  Expr u_;
  int dimension_;
  JsonField field_;
  ExactAudit audit_;
  ExprVector laplacian_powers_{u_};
  /// The functions are `u_` and entries of this map, so each outlives its key.
  std::map<const Node*, ExprVector> gradients_;
};

}  // namespace biritz
