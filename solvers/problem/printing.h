#pragma once

#include <string>

#include "solvers/problem/pde.h"

namespace biritz {

/// An expression as a formula, with numbers of six digits. Empty if it is too long to be of use,
/// or reads a table.
std::string as_formula(const Pde& pde, const Expr& expression);

}  // namespace biritz
