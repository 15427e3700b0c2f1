#pragma once

#include "solvers/problem/problem.h"

namespace biritz {

/// The machine's memory, in bytes.
double physical_memory();

/// Throws an InputError that blames this key of `solver` if the machine has less.
void require_memory(const Problem& problem, const char* key, double bytes);

}  // namespace biritz
