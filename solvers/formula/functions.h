#pragma once

#include <functional>
#include <map>
#include <string>

#include "engine/graph/expr.h"

namespace biritz {

struct FormulaFunction {
  int arguments = 1;
  std::function<Expr(const ExprVector&)> build;
  int optional_arguments = 0;
  Op op = Op::constant;  ///< The operation that it is, if it is just one.
};

/// The functions that a formula may call, by their names in lower case.
const std::map<std::string, FormulaFunction>& formula_functions();
/// The name by which a formula calls an operation that has no sign.
std::string name_of_function(Op op);

}  // namespace biritz
