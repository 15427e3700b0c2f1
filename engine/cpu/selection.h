#pragma once

#include "kernels/math/selection.h"

namespace biritz::cpu {

/// Fills `Selection::chosen`, and returns the mean of the sizes.
double select_points(const Selection& selection);

}  // namespace biritz::cpu
