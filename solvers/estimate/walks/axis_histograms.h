#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "solvers/geometry/shape.h"

namespace biritz::walks {

/// A distribution on a box that is the product of one histogram along each axis.
class AxisHistograms {
 public:
  /// Fits row-major points of the box, but leaves no bin empty.
  AxisHistograms(Box box, std::span<const double> points);

  [[nodiscard]] std::vector<double> draw(std::int64_t count, std::mt19937_64& random) const;
  /// Over that of the uniform distribution.
  [[nodiscard]] double density(std::span<const double> point) const;

 private:
  static constexpr int kBins = 8;

  [[nodiscard]] int bin_of(double coordinate, std::size_t axis) const;

  Box box_;
  std::vector<std::array<double, kBins>> densities_;  ///< By axis.
};

}  // namespace biritz::walks
