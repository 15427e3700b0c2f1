#include "solvers/fundamental/results/growth.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace biritz::fundamental {
namespace {

constexpr int kDirections = 72;
/// A rise by less than this share of the greatest change is taken for the solution's error.
constexpr double kLeastShareOfChange = 1e-3;

}  // namespace

Growth::Growth(const FittedSolution& solution, const Singularity& place) : order_(place.order) {
  if (order_ > 2) return;
  std::vector<double> points;
  for (int i = 0; i < kDirections; ++i) {
    const Complex offset = std::polar(place.near, 2 * std::numbers::pi * (i + 0.01) / kDirections);
    const auto at = [&](double share) {
      return Point{place.at[0] + share * offset.real(), place.at[1] + share * offset.imag()};
    };
    if (!solution.prepared().problem.domain.contains(at(1))) continue;
    for (const double share : {1.0, 0.1}) std::ranges::copy(at(share), std::back_inserter(points));
  }
  forces_ = plate_forces(solution, {}, points, 1);
  for (std::size_t i = 0; i < forces_.size(); i += 2) {
    for (const auto moment : {&PlateForces::mx, &PlateForces::my, &PlateForces::mxy}) {
      greatest_change_ =
          std::max(greatest_change_, std::abs(forces_[i + 1].*moment - forces_[i].*moment));
    }
  }
}

bool Growth::is_unbounded(double PlateForces::* quantity, int order, double sign) const {
  if (order < order_) return false;
  if (quantity == &PlateForces::stress) return sign > 0;
  if (order > 2 || forces_.empty()) return true;
  for (std::size_t i = 0; i < forces_.size(); i += 2) {
    if (sign * (forces_[i + 1].*quantity - forces_[i].*quantity) >
        kLeastShareOfChange * greatest_change_)
      return true;
  }
  return false;
}

}  // namespace biritz::fundamental
