#pragma once

#include "solvers/formula/vocabulary.h"
#include "solvers/problem/reading/columns.h"
#include "solvers/problem/reading/values.h"

namespace biritz {

/// The names that a file with a typed equation declares: those of its inputs, fields, parameters
/// and tables. The constants may use them, so their numbers are read later.
Vocabulary read_names(const JsonField& root, int space, ColumnReader& tables, Pde& pde);

/// Those numbers: the bounds of t and of the ranges, and the parameters' starts.
void read_declared_numbers(const JsonField& root, ValueReader& values, Pde& pde);

/// Marks the axes that the domain's "periodic" names.
void read_periodic_axes(const JsonField& domain, Pde& pde);

/// The table as a function: a spline in the columns other than `name`, or than the last.
FormulaFunction read_table(const std::string& name, const JsonField& field, const Pde& pde,
                           ColumnReader& tables);

}  // namespace biritz
