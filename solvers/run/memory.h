#pragma once

#include "solvers/problem/problem.h"

namespace biritz {

/// The machine's memory in bytes, or less if its control groups or `ulimit` say so.
double usable_memory();

/// Throws InputError if a limit on the address space leaves these threads no room to work.
void require_address_space(int threads);

/// Throws an InputError that blames this key of `solver` if less is usable.
void require_memory(const Problem& problem, const char* key, double bytes);

}  // namespace biritz
