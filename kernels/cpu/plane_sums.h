#pragma once

#include <array>
#include <cstddef>
#include <span>

// Sums of biharmonic functions in the plane, each of the complex offset y from its site. A point is
// three numbers, of which the last is not read. A jet is the ten partial derivatives up to the
// third order: u, u_x, u_y, u_xx, u_xy, u_yy, u_xxx and so on.
namespace biritz::cpu {

/// Where a sum is wanted. Its derivatives up to `order` are added to the jets.
struct JetTargets {
  std::span<const std::array<double, 3>> points;
  int order = 0;
  double* jets = nullptr;
};

/// Each site has the functions (radius/y)ⁿ for n from 1 to `powers`, and each of those the first
/// `width` of four parts: its real and imaginary parts, and those of ȳ times it.
struct PoleSet {
  std::span<const std::array<double, 3>> sites;
  int width = 4;
  int powers = 1;
  double radius = 1;
};

/// There is a coefficient for each part of each power at each site, in that order.
void add_poles(const PoleSet& poles, const double* coefficients, const JetTargets& targets);

/// Each site has coefficients for the first `width` of log|y|/2π, m = |y|²(log|y| − 1)/8π, and the
/// real and imaginary parts of ∂m/∂y.
void add_logarithms(std::span<const std::array<double, 3>> sites, int width,
                    const double* coefficients, const JetTargets& targets);

/// Differential operators at points, as columns: the two coordinates, and then a jet's weights.
struct OperatorTable {
  static constexpr int kColumns = 12;
  /// The rows are a multiple of this.
  static constexpr int kRowStep = 8;

  const double* columns = nullptr;
  int rows = 0;
};

/// Writes a column for each of the poles' parts, with what each operator makes of it.
void apply_to_poles(const OperatorTable& operators, const PoleSet& poles, double* columns);

}  // namespace biritz::cpu
