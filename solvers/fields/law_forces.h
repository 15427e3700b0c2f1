#pragma once

#include <span>
#include <vector>

#include "solvers/fundamental/results/forces.h"

namespace biritz {

/// Of the plate's size: how far from a rough corner the forces are withheld.
inline constexpr double kRoughReach = 0.05;

/// As `plate_forces`, for a plate or a beam with a `PlateLaw`. Only those near `rough_corners`
/// count as not converged.
std::vector<PlateForces> law_forces(const Problem& problem, const Solution& solution,
                                    std::span<const double> points, int threads);

}  // namespace biritz
