#pragma once

#include <optional>
#include <vector>

#include "engine/newton/linear_system.h"

namespace biritz::newton {

/// One Levenberg-Marquardt step on the points that `system` has drawn, where it has these
/// `residuals`. It moves the leading unknowns of `parameters` only if that lowers the loss there,
/// and adapts `damping`, which is λ as a multiple of the loss. `GaussNewtonOptions` explains
/// `least_remainder`.
///
/// Returns the loss before the step, or nothing if that or its derivatives are not finite.
std::optional<double> take_damped_step(LinearSystem& system, const std::vector<double>& residuals,
                                       std::vector<double>& parameters, double& damping,
                                       double least_remainder);

}  // namespace biritz::newton
