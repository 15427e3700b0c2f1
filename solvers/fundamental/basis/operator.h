#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "solvers/fundamental/basis/jet.h"

namespace biritz::fundamental {

/// The left side of the scaled equation: Δu, or Δ²u + ku.
struct Operator {
  int dimension = 2;
  int power = 2;          ///< Of the Laplacian.
  double foundation = 0;  ///< k

  [[nodiscard]] int order() const { return 2 * power; }
  /// Whether an edge has a second condition, on the slope or the moment.
  [[nodiscard]] bool bends() const { return power == 2; }
  [[nodiscard]] bool has_foundation() const { return foundation != 0; }
  /// Over this length a foundation lets a disturbance fade. It is infinite without one.
  [[nodiscard]] double decay_length() const { return 1 / std::sqrt(std::sqrt(foundation)); }

  /// The factor by which it scales a plane wave, from the square of the wave number.
  [[nodiscard]] double symbol(double square) const {
    return bends() ? square * square + foundation : -square;
  }
  /// As a sum of partial derivatives, each with its factor.
  [[nodiscard]] std::vector<std::pair<double, Powers>> partials() const;
};

}  // namespace biritz::fundamental
