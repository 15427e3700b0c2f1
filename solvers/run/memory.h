#pragma once

#include "solvers/problem/problem.h"

namespace biritz {

/// The machine's memory in bytes, or the limit of its control groups if it is less.
double usable_memory();

/// Throws an InputError that blames this key of `solver` if less is usable.
void require_memory(const Problem& problem, const char* key, double bytes);

}  // namespace biritz
