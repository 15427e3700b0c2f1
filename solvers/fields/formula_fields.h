#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solvers/problem/problem.h"

// The output fields that are expressions of a problem's unknowns.
namespace biritz {

struct FormulaColumn {
  std::string name;
  Expr formula;  ///< In the terms of the problem's `pde`.
};

Expr symbol_of(const Unknown& field);

/// The columns that a name stands for: a field, "residual", "gradient", "laplacian", "hessian",
/// "error", or any formula. "error" may have none. Throws an InputError with the cause.
std::vector<FormulaColumn> formula_columns(const Problem& problem, const std::string& name);

/// The fields u and v of a plane flow, if an equation has u_x + v_y as that of continuity does.
std::optional<std::pair<int, int>> velocity_fields(const Pde& pde);

}  // namespace biritz
