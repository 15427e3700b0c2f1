#include "solvers/fields/design_moments.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace biritz {
namespace {

/// The least sum of two sagging capacities that covers the bending moment in every direction.
std::array<double, 2> sagging_capacities(double mx, double my, double mxy) {
  const double twist = std::abs(mxy);
  if (mx + twist < 0) return {0, std::max(my - twist * twist / mx, 0.0)};
  if (my + twist < 0) return {std::max(mx - twist * twist / my, 0.0), 0};
  return {mx + twist, my + twist};
}

}  // namespace

std::array<double, 3> principal_moments(const PlateForces& forces) {
  const double mean = (forces.mx + forces.my) / 2;
  const double radius = std::hypot(forces.mx - mean, forces.mxy);
  return {mean + radius, mean - radius,
          90 / std::numbers::pi * std::atan2(forces.mxy, forces.mx - mean)};
}

double von_mises_moment(const PlateForces& forces) {
  const auto [first, second, angle] = principal_moments(forces);
  return std::sqrt(first * first - first * second + second * second);
}

std::array<double, 4> wood_armer_moments(const PlateForces& forces) {
  const auto [bottom_x, bottom_y] = sagging_capacities(forces.mx, forces.my, forces.mxy);
  const auto [top_x, top_y] = sagging_capacities(-forces.mx, -forces.my, forces.mxy);
  return {bottom_x, bottom_y, 0 - top_x, 0 - top_y};
}

}  // namespace biritz
