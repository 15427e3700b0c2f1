#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "engine/graph/expr.h"
#include "solvers/formula/functions.h"

namespace biritz {

/// The names that a problem gives to its formulas, beside its constants.
struct Vocabulary {
  int dimension = 0;      ///< Of space, whose coordinates come first.
  bool has_time = false;  ///< t is the next coordinate.
  int ranges = 0;         ///< The coordinates after that.
  /// Those two, and the symbols of the fields and the parameters.
  std::map<std::string, Expr, std::less<>> names;
  std::map<std::string, FormulaFunction, std::less<>> tables;
  ExprVector normal;  ///< Empty where formulas cannot use it.

  /// The axis that a name such as "y" or "x12" stands for in enough dimensions.
  static std::optional<int> axis_named(std::string_view name);
  static bool is_field(const Expr& leaf);

  [[nodiscard]] std::vector<std::string> fields() const;
  /// Whether it is a field's name, an underscore and the letters of axes, as "u_xxy" is.
  [[nodiscard]] bool is_derivative(std::string_view name) const;
  /// The field that has this name or this derivative, as u has "u" and "u_xxy".
  [[nodiscard]] std::optional<Expr> field_in(std::string_view name) const;
  /// The value of a derivative's name. Throws an InputError if the problem lacks one of the axes.
  [[nodiscard]] Expr derivative_named(std::string_view name) const;
  /// Why a problem cannot define one more name like this, or "".
  [[nodiscard]] std::string objection_to(const std::string& name) const;
  /// Why a name that is not defined may have been typed, or "".
  [[nodiscard]] std::string advice_on(const std::string& name, bool has_prime = false) const;
};

}  // namespace biritz
