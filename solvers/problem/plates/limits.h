#pragma once

#include "solvers/problem/problem.h"
#include "solvers/problem/reading/json_field.h"

namespace biritz {

/// Refuses what `state_plate` has no place for, in a problem that has a `PlateLaw`. `root` is its
/// file.
void check_law_suffices(const JsonField& root, const Problem& problem);

}  // namespace biritz
