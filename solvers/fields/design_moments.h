#pragma once

#include <array>

#include "solvers/fundamental/results/forces.h"

// What designers derive from the moments at a point. Each is NaN where those are.
namespace biritz {

/// The greater and the lesser principal moment, and the angle in degrees from x to the direction
/// in which the greater one bends the plate.
std::array<double, 3> principal_moments(const PlateForces& forces);

/// The moment that would give von Mises's stress on its own.
double von_mises_moment(const PlateForces& forces);

/// Wood and Armer's moments for bars along x and y: first the sagging ones, which are never
/// negative, and then the hogging ones, which are never positive.
std::array<double, 4> wood_armer_moments(const PlateForces& forces);

}  // namespace biritz
