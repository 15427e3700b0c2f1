#pragma once

#include <array>
#include <complex>

#include "solvers/fundamental/basis/jet.h"

namespace biritz::fundamental {

using Complex = std::complex<double>;

inline Complex complex_of(Vec2 point) { return {point.x, point.y}; }

/// A complex function's derivatives in z and z̄, laid out as a jet's are in x and y.
using ComplexJet = std::array<Complex, kJetSize>;

/// The jets of the function's real and imaginary parts.
inline std::array<Jet, 2> real_jets(const ComplexJet& d) {
  const auto times_i = [](Complex value) { return Complex(-value.imag(), value.real()); };
  const ComplexJet partials{d[0],
                            d[1] + d[2],
                            times_i(d[1] - d[2]),
                            d[3] + 2.0 * d[4] + d[5],
                            times_i(d[3] - d[5]),
                            2.0 * d[4] - d[3] - d[5],
                            d[6] + 3.0 * (d[7] + d[8]) + d[9],
                            times_i(d[6] + d[7] - d[8] - d[9]),
                            d[7] + d[8] - d[6] - d[9],
                            times_i(3.0 * (d[7] - d[8]) - d[6] + d[9])};
  std::array<Jet, 2> parts;
  for (int i = 0; i < kJetSize; ++i) {
    parts[0][i] = partials[i].real();
    parts[1][i] = partials[i].imag();
  }
  return parts;
}

/// The radial functions m₀, m₁, … in the plane with Δmᵢ₊₁ = mᵢ and Δm₀ + k·m₁ = δ, at one offset
/// from their centre. So m₁ is the deflection under a unit force. Without a foundation m₀ =
/// log(r)/2π and m₁ = r²(log(r) − 1)/8π, and on one they are the Kelvin functions ker and kei.
///
/// All plane neurons but the smooth ones are derivatives of these.
class RadialKernels {
 public:
  static constexpr int kHighest = 11;
  /// At this many of a foundation's decay lengths m₀ and m₁ have fallen to 10⁻²³, and count as 0.
  static constexpr int kReach = 72;

  /// Prepares m₀ to m_`highest`, and their derivatives up to `most_derivatives`, at most 5.
  RadialKernels(Complex offset, double foundation, int highest, int most_derivatives);

  /// Adds, up to `order`, the jet of `factor` times the `slopes`-th derivative in z of m_`index`.
  void add(Complex factor, int index, int slopes, int order, ComplexJet& jet) const {
    int entry = 0;
    for (int total = 0; total <= order; ++total) {
      for (int in_conjugate = 0; in_conjugate <= total; ++in_conjugate) {
        jet[entry++] += factor * derivative(index, slopes + total - in_conjugate, in_conjugate);
      }
    }
  }

 private:
  /// Each pair of derivatives in z and z̄ is a quarter of a Laplacian.
  [[nodiscard]] Complex derivative(int index, int in_z, int in_conjugate) const {
    const int pairs = std::min(in_z, in_conjugate);
    const int rest = in_z + in_conjugate - 2 * pairs;
    const Complex value = scaled(index - pairs, rest) / (1 << (2 * pairs)) * inverse_powers_[rest];
    return in_conjugate > in_z ? std::conj(value) : value;
  }

  [[nodiscard]] double scaled(int index, int count) const {
    return index >= 0 ? scaled_[index][count] : -foundation_ * scaled_[index + 2][count];
  }

  double foundation_;
  /// sⁿ times the n-th derivative of mᵢ in s = r², which is zⁿ times that in z.
  std::array<std::array<double, 6>, kHighest + 1> scaled_;
  std::array<Complex, 6> inverse_powers_;
};

}  // namespace biritz::fundamental
