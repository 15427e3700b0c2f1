#pragma once

#include <map>
#include <string>
#include <vector>

#include "solvers/problem/problem.h"
#include "solvers/problem/reading/json_field.h"

namespace biritz {

/// A file's `exact`, and the data that follow from it. A derivative is built once, when first used.
class ExactSolution {
 public:
  ExactSolution(Expr u, int dimension, JsonField field)
      : dimension_(dimension), field_(std::move(field)), laplacian_powers_{std::move(u)} {}

  [[nodiscard]] const Expr& formula() const { return laplacian_powers_.front(); }
  [[nodiscard]] const JsonField& field() const { return field_; }
  /// For a message, such as: the slope derived from "sin(x)".
  [[nodiscard]] std::string derived(std::string_view datum) const;

  /// An expression of `symbol_of_u`, with the formula in its place.
  Expr put_into(const Expr& left_side);

  /// The force that holds a corner of a 2-D plate in this shape, or 0 if it is only rounding.
  double corner_force(const Plate& plate, const Curve& before, const Curve& after, double size);

 private:
  Expr laplacian_power(std::size_t power);
  const ExprVector& gradient_of(const Expr& function);

  int dimension_;
  JsonField field_;
  ExprVector laplacian_powers_;
  /// The functions are those powers and entries of this map, so each outlives its key.
  std::map<const Node*, ExprVector> gradients_;
};

}  // namespace biritz
