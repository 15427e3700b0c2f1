#pragma once

#include <span>

#include "solvers/fundamental/basis/jet.h"
#include "solvers/fundamental/basis/radial.h"

namespace biritz::fundamental {

/// The deflection at one target, in closed form, of an endless plate with no foundation under
/// forces along a straight panel that vary as Legendre's polynomials. Unlike a quadrature, it costs
/// no more beside the panel than far from it.
class LegendreForces {
 public:
  static constexpr int kMostShapes = 28;

  /// The target lies at `local` times the `chord` from the panel's start, and not on the panel.
  LegendreForces(Complex chord, Complex local, int shapes);

  /// Under the polynomial of this degree, as a force per unit of the parameter from 0 to 1.
  [[nodiscard]] Jet jet(int degree) const;
  /// Under their sum with these factors.
  [[nodiscard]] Jet sum(std::span<const double> coefficients) const;

 private:
  struct Means;

  void recur_downward(int top, int count);
  void add_means(int degree, double factor, Means& means) const;
  [[nodiscard]] Jet jet_of(const Means& means) const;

  // The panel is s from −1 to 1, and the target is ζ.
  Complex half_chord_;
  Complex zeta_;
  Complex zeta_squared_less_1_;
  /// The means of each polynomial times 1/(ζ − s), which are Legendre's functions Q(ζ), and times
  /// the logarithm of the squared distance.
  std::array<Complex, kMostShapes + 3> cauchy_{};
  std::array<double, kMostShapes + 2> logarithms_{};
  int felt_ = 0;  ///< Higher degrees cancel to within rounding at this distance.
};

}  // namespace biritz::fundamental
