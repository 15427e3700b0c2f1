#pragma once

#include "solvers/problem/reading/columns.h"
#include "solvers/problem/reading/values.h"

namespace biritz {

/// Whether the file's equation is text or an energy, and not the name of a built-in one.
bool is_typed(const JsonField& root);

/// Fills in the constraints and the data of a problem that has its domain, inputs and unknowns.
void read_typed(const JsonField& root, ValueReader& values, ColumnReader& tables, Problem& problem);

}  // namespace biritz
