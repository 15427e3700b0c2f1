#include "solvers/fundamental/basis/legendre_forces.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace biritz::fundamental {
namespace {

/// The error is about e to minus this.
constexpr double kDigits = 32;
/// The recurrence runs upward while that magnifies rounding by less than e to this.
constexpr double kMostLoss = 5;
constexpr int kMostSteps = 4 * (LegendreForces::kMostShapes + 3);

/// 1/n, as divisions would take most of the time.
constexpr auto kInverses = [] {
  std::array<double, kMostSteps + 2> inverses{};
  for (int n = 1; n < std::ssize(inverses); ++n) inverses[n] = 1.0 / n;
  return inverses;
}();

/// The mean of s·P(n) times a function, from `mean` of P(n ± 1) times it.
double times_s(int n, const auto& mean) {
  return ((n + 1) * mean(n + 1) + n * mean(std::max(n - 1, 0))) * kInverses[2 * n + 1];
}

}  // namespace

/// Over the panel, of the force times each of these.
struct LegendreForces::Means {
  std::array<double, 3> powers{};      ///< 1, s and s².
  std::array<double, 3> logarithms{};  ///< Those times the logarithm of the squared distance.
  Complex cauchy;                      ///< 1/(ζ − s)
  Complex slope;                       ///< Its derivative in ζ, times ζ² − 1.
};

LegendreForces::LegendreForces(Complex chord, Complex local, int shapes)
    : half_chord_(chord / 2.0),
      zeta_(2.0 * local - 1.0),
      zeta_squared_less_1_(4.0 * local * (local - 1.0)) {
  const double to_start = std::sqrt(std::norm(local));
  const double to_end = std::sqrt(std::norm(local - 1.0));
  // From one degree to the next Q falls by e to this, and the recurrence's other solution rises.
  const double rate = std::acosh(std::max(1.0, to_start + to_end));
  const int count = shapes + 3;
  felt_ = shapes;
  if (count * rate < kMostLoss) {
    const Complex ratio = local * std::conj(local - 1.0);
    cauchy_[0] = Complex(std::log(to_start / to_end), std::arg(ratio)) / 2.0;
    cauchy_[1] = zeta_ * cauchy_[0] - 1.0;
    for (int n = 1; n + 1 < count; ++n) {
      cauchy_[n + 1] = (2 * n + 1) * kInverses[n + 1] * zeta_ * cauchy_[n] -
                       n * kInverses[n + 1] * cauchy_[n - 1];
    }
  } else {
    const int top = 3 + static_cast<int>(std::min(kDigits / rate, (count + kDigits / rate) / 2));
    felt_ = std::min(shapes, top + 2);
    recur_downward(top, count);
  }
  logarithms_[0] = 2 * cauchy_[1].real() + std::log(to_start * to_end * std::norm(chord));
  for (int n = 1; n < felt_ + 2; ++n)
    logarithms_[n] = 2 * kInverses[2 * n + 1] * (cauchy_[n + 1] - cauchy_[n - 1]).real();
}

/// Miller's method: any start far enough up leads to a multiple of Q, and ζQ₀ − Q₁ is 1.
void LegendreForces::recur_downward(int top, int count) {
  Complex above = 0;
  Complex value = 1;
  for (int n = top; n > 0; --n) {
    if (n < count) cauchy_[n] = value;
    above = std::exchange(value, (2 + kInverses[n]) * zeta_ * value - (1 + kInverses[n]) * above);
  }
  cauchy_[0] = value;
  const Complex scale = 1.0 / (zeta_ * value - above);
  for (int n = 0; n < std::min(count, top + 1); ++n) cauchy_[n] *= scale;
}

void LegendreForces::add_means(int degree, double factor, Means& means) const {
  const auto add = [&](const auto& mean, std::array<double, 3>& sums) {
    sums[0] += factor * mean(degree);
    sums[1] += factor * times_s(degree, mean);
    sums[2] += factor * times_s(degree, [&](int n) { return times_s(n, mean); });
  };
  if (degree <= 2) add([](int n) { return n == 0 ? 1.0 : 0.0; }, means.powers);
  add([&](int n) { return logarithms_[n]; }, means.logarithms);
  means.cauchy += factor * cauchy_[degree];
  means.slope += degree == 0 ? Complex(-factor)
                             : factor * degree * (zeta_ * cauchy_[degree] - cauchy_[degree - 1]);
}

/// A unit force gives |d|²(log|d|² − 2)/16π at the offset d. These are its derivatives in d, and in
/// the conjugate of d where the name has a c.
Jet LegendreForces::jet_of(const Means& means) const {
  const auto& [powers, logarithms, cauchy, slope] = means;
  const auto less = [&](int power, double times) {
    return logarithms[power] - times * powers[power];
  };
  const double square = std::norm(half_chord_);
  const Complex inverse = std::conj(half_chord_) / square;
  const Complex turn = std::conj(half_chord_) * inverse;
  const Complex across(0, 2 * zeta_.imag());
  const double value =
      square * (std::norm(zeta_) * less(0, 2) - 2 * zeta_.real() * less(1, 2) + less(2, 2));
  const Complex d = 2.0 * std::conj(half_chord_) * (std::conj(zeta_) * less(0, 1) - less(1, 1));
  const double dc = 2 * logarithms[0];
  const Complex dd = 2.0 * turn * (powers[0] - across * cauchy);
  const Complex ddc = 2.0 * inverse * cauchy;
  const Complex ddd = -2.0 * turn * inverse * (cauchy + across * slope / zeta_squared_less_1_);
  return 1 / (16 * std::numbers::pi) *
         Jet{{value, d.real(), -d.imag(), dc + dd.real(), -dd.imag(), dc - dd.real(),
              (ddd + 3.0 * ddc).real(), -(ddd + ddc).imag(), (ddc - ddd).real(),
              (ddd - 3.0 * ddc).imag()}};
}

Jet LegendreForces::jet(int degree) const {
  if (degree >= felt_) return {};
  Means means;
  add_means(degree, 1, means);
  return jet_of(means);
}

Jet LegendreForces::sum(std::span<const double> coefficients) const {
  Means means;
  for (int degree = 0; degree < felt_; ++degree) add_means(degree, coefficients[degree], means);
  return jet_of(means);
}

}  // namespace biritz::fundamental
