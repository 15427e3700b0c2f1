#pragma once

#include "apps/library/pictures/canvas.h"
#include "solvers/problem/problem.h"

namespace biritz::app {

/// The domain with the names of its parts, coloured by their conditions, and with the probes, the
/// supports and the loads. Above two dimensions it is seen along the later coordinates.
Canvas draw_domain(const Problem& problem);

/// The type of a part's condition, or its typed equations, or "periodic" or "no condition".
std::string condition_in_words(const Problem& problem, int part);

}  // namespace biritz::app
