#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/graph/expr.h"

namespace biritz {

/// A function of the coordinates on these axes that is yet to be chosen, such as the unknown of an
/// equation. With no axes it is a constant. It has derivatives of any order, and must be bound
/// before it is evaluated or moved by `substitute`.
Expr symbol(std::string name, std::vector<int> axes = {});

using SymbolBindings = std::map<std::string, Expr>;

/// Replaces each listed symbol by its expression, and its derivatives by the expression's.
Expr bind_symbols(const Expr& expression, const SymbolBindings& bindings);
ExprVector bind_symbols(const ExprVector& expressions, const SymbolBindings& bindings);

}  // namespace biritz
