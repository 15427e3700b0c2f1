#pragma once

#include <functional>
#include <map>
#include <string>

#include "engine/graph/expr.h"

namespace biritz {

struct FormulaFunction {
  int arguments = 1;
  std::function<Expr(const ExprVector&)> build;
  bool takes_more = false;  ///< Whether `arguments` is only the least number.
};

/// The functions that a formula may call, by their names in lower case.
const std::map<std::string, FormulaFunction>& formula_functions();

}  // namespace biritz
