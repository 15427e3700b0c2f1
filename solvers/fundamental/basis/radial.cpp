#include "solvers/fundamental/basis/radial.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

// With ω = √k, let Wᵢ = Σ_{j ≥ i} (iω)^(j − i) cⱼ sʲ (log r + Λ − Hⱼ), where cⱼ = 1/(2π 4ʲ j!²) and
// Hⱼ is the harmonic number. Then ΔWᵢ₊₁ = Wᵢ and ΔW₀ = iωW₀, so m₀ = Re W₀ and mᵢ₊₁ = Im Wᵢ/ω. The
// constant Λ is free, and one choice makes W₀ the decaying −K₀(√(iω) r)/2π.
namespace biritz::fundamental {
namespace {

using std::numbers::pi;

/// A function of s, and s times its derivative.
template <class T>
struct Sloped {
  T value{};
  T slope{};
};

/// Walks through the functions cⱼ sʲ (log r + Λ − Hⱼ), from j = 0.
template <class T>
class PowerLogs {
 public:
  PowerLogs(double square, T logarithm) : square_(square), logarithm_(logarithm) {}

  Sloped<T> next() {
    const Sloped<T> term{power_ * logarithm_, power_ * (index_ * logarithm_ + 0.5)};
    const double inverse = 1 / ++index_;
    power_ *= 0.25 * square_ * inverse * inverse;
    logarithm_ -= inverse;
    return term;
  }

 private:
  double square_;
  T logarithm_;
  double power_ = 1 / (2 * pi);
  double index_ = 0;
};

/// K₀(x·√i) for real x from 1, by Taylor series about the centres of short intervals.
class KelvinTable {
 public:
  KelvinTable() {
    for (int i = 0; i < (kEnd - 1) * kPerUnit; ++i) series_.push_back(expand(centre(i)));
  }

  /// The slope is ½x times the derivative in x.
  [[nodiscard]] Sloped<Complex> operator()(double x) const {
    if (!(x < kEnd)) return {};
    const auto interval = static_cast<int>((x - 1) * kPerUnit);
    const double offset = x - centre(interval);
    Sloped<Complex> sum;
    for (int power = kTerms - 1; power >= 0; --power) {
      sum.slope = sum.slope * offset + sum.value;
      sum.value = sum.value * offset + series_[interval][power];
    }
    return {sum.value, x / 2 * sum.slope};
  }

 private:
  static constexpr int kEnd = RadialKernels::kReach;
  static constexpr int kPerUnit = 8;
  static constexpr int kTerms = 12;
  using Series = std::array<Complex, kTerms>;

  static double centre(int interval) { return 1 + (interval + 0.5) / kPerUnit; }

  /// Two terms from K₀(w) = ∫₀^∞ exp(−w cosh t) dt, and the rest from x v″ + v′ = i x v.
  static Series expand(double x) {
    const Complex root_i = std::polar(1.0, pi / 4);
    const double step = 0.1 / std::sqrt(1 + x / 4);
    Series a{};
    for (int node = 0; x * (std::cosh(node * step) - 1) < 56; ++node) {
      const Complex rate = -root_i * std::cosh(node * step);
      const Complex term = (node == 0 ? 0.5 : 1) * step * std::exp(rate * x);
      a[0] += term;
      a[1] += rate * term;
    }
    for (int n = 0; n + 2 < kTerms; ++n) {
      const Complex forcing = Complex(0, 1) * (x * a[n] + (n > 0 ? a[n - 1] : 0));
      a[n + 2] = (forcing - (n + 1.0) * (n + 1.0) * a[n + 1]) / (x * (n + 1) * (n + 2));
    }
    return a;
  }

  std::vector<Series> series_;
};

using Ladder = std::array<Sloped<Complex>, RadialKernels::kHighest>;

/// W₀ to W_(count − 1). Their recurrence is stable downward near the centre, and upward far from
/// it.
Ladder complex_kernels(double square, double omega, int count) {
  // On a very soft foundation the decaying kernel holds a huge constant, which is better left out.
  const bool decays = omega > 0.1;
  const double x = std::sqrt(omega * square);
  const Complex rate(0, omega);
  const bool is_near = !decays || x < std::max(1.25, 1.5 * (count - 1));
  Ladder kernels;
  if (!is_near) {
    static const KelvinTable kKelvin;
    const Sloped<Complex> bessel = kKelvin(x);
    kernels[0] = {-0.5 / pi * bessel.value, -0.5 / pi * bessel.slope};
    if (count == 1) return kernels;
  }
  PowerLogs<Complex> terms(square, decays ? Complex(std::log(x / 2) + std::numbers::egamma, pi / 4)
                                          : Complex(std::log(square) / 2));
  if (!is_near) {
    for (int i = 1; i < count; ++i) {
      const Sloped<Complex> term = terms.next();
      kernels[i] = {(kernels[i - 1].value - term.value) / rate,
                    (kernels[i - 1].slope - term.slope) / rate};
    }
    return kernels;
  }
  for (int i = 0; i < count; ++i) kernels[i] = terms.next();
  Complex factor = 1;
  const int extra_terms = x < 0.01 ? 4 : 6 + static_cast<int>(3 * std::min(x, 20.0));
  for (int i = 0; i < extra_terms; ++i) {
    factor *= rate;
    const Sloped<Complex> term = terms.next();
    kernels[count - 1].value += factor * term.value;
    kernels[count - 1].slope += factor * term.slope;
  }
  for (int i = count - 2; i >= 0; --i) {
    kernels[i].value += rate * kernels[i + 1].value;
    kernels[i].slope += rate * kernels[i + 1].slope;
  }
  return kernels;
}

}  // namespace

RadialKernels::RadialKernels(Complex offset, double foundation, int highest, int most_derivatives)
    : foundation_(foundation) {
  // At the centre itself the bounded derivatives take their limits, and the others stay finite.
  if (std::norm(offset) < 1e-60) offset = 1e-30;
  const double square = std::norm(offset);
  const auto start = [&](int index, double value, double slope) {
    scaled_[index][0] = value;
    scaled_[index][1] = slope;
  };
  if (foundation == 0) {
    PowerLogs<double> terms(square, std::log(square) / 2);
    for (int i = 0; i <= highest; ++i) {
      const Sloped<double> term = terms.next();
      start(i, term.value, term.slope);
    }
  } else {
    const double omega = std::sqrt(foundation);
    const Ladder kernels = complex_kernels(square, omega, highest);
    start(0, kernels[0].value.real(), kernels[0].slope.real());
    for (int i = 0; i < highest; ++i) {
      start(i + 1, kernels[i].value.imag() / omega, kernels[i].slope.imag() / omega);
    }
  }
  // Δ = 4(s d²/ds² + d/ds) gives each higher derivative from the two before it.
  for (int n = 2; n <= most_derivatives; ++n) {
    for (int i = 0; i <= highest; ++i) {
      scaled_[i][n] = square / 4 * scaled(i - 1, n - 2) - (n - 1) * scaled_[i][n - 1];
    }
  }
  const Complex inverse = std::conj(offset) / square;
  inverse_powers_[0] = 1;
  for (int n = 1; n <= most_derivatives; ++n) inverse_powers_[n] = inverse_powers_[n - 1] * inverse;
}

}  // namespace biritz::fundamental
