#include "solvers/fundamental/boundary/wedge.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>

namespace biritz::fundamental {
namespace {

constexpr double kSameExponent = 1e-6;

using ConditionRow = std::array<Complex, 4>;

/// The factor by which an operator turns r^λ F(θ) at r = 1, where F″ = −μ²F, into a multiple of F,
/// or of F′ if it is odd across the ray. The ray runs along x.
Complex factor_of(const Jet& weights, Complex lambda, Complex mu) {
  const Complex once = lambda - 1.0;
  const Complex twice = lambda - 2.0;
  const Complex across = lambda - mu * mu;
  const std::array<Complex, kJetSize> jet{1.0,
                                          lambda,
                                          1.0,
                                          lambda * once,
                                          once,
                                          across,
                                          lambda * once * twice,
                                          once * twice,
                                          twice * across,
                                          across + 2.0 * once};
  return std::inner_product(weights.begin(), weights.end(), jet.begin(), Complex());
}

/// The two conditions of a support at the angle θ, on F = cos μθ and sin(μθ)/μ for μ = λ and λ − 2.
std::array<ConditionRow, 2> conditions_at(const Support& support, double angle, Complex lambda) {
  std::array<ConditionRow, 2> rows;
  for (int wave = 0; wave < 2; ++wave) {
    const Complex mu = lambda - 2.0 * wave;
    const Complex turn = std::exp(Complex(0, angle) * mu);
    const Complex cosine = (turn + 1.0 / turn) / 2.0;
    const Complex sine = (turn - 1.0 / turn) / Complex(0, 2);
    const Complex shear = support.fixes_value ? 0 : factor_of(support.operators[0], lambda, mu);
    const Complex moment = support.fixes_slope ? 0 : factor_of(support.operators[1], lambda, mu);
    const std::array values{cosine, sine / mu};
    const std::array slopes{-mu * sine, cosine};
    for (int i = 0; i < 2; ++i) {
      rows[0][2 * wave + i] = support.fixes_value ? values[i] : shear * slopes[i];
      rows[1][2 * wave + i] = support.fixes_slope ? slopes[i] : moment * values[i];
    }
  }
  return rows;
}

/// By Laplace's expansion in the 2 × 2 minors of each side.
Complex determinant(const std::array<ConditionRow, 2>& a, const std::array<ConditionRow, 2>& b) {
  const auto pair = [&](int i, int j, int k, int l) {
    return (a[0][i] * a[1][j] - a[0][j] * a[1][i]) * (b[0][k] * b[1][l] - b[0][l] * b[1][k]);
  };
  return pair(0, 1, 2, 3) - pair(0, 2, 1, 3) + pair(0, 3, 1, 2) + pair(1, 2, 0, 3) -
         pair(1, 3, 0, 2) + pair(2, 3, 0, 1);
}

/// The secant method, with short steps so that it finds a root near its start.
template <class Function>
std::optional<Complex> find_root(const Function& function, Complex start) {
  Complex previous = start + 1e-3;
  Complex previous_value = function(previous);
  Complex current = start;
  for (int iteration = 0; iteration < 60 && std::abs(current - start) < 0.6; ++iteration) {
    const Complex value = function(current);
    if (value == 0.0) return current;
    const Complex step = value * (current - previous) / (value - previous_value);
    if (std::abs(step) < 1e-9) return current - step;
    previous = current;
    previous_value = value;
    current -= step / std::max(1.0, 5 * std::abs(step));
  }
  return std::nullopt;
}

std::vector<Complex> plate_roots(const Support& first, const Support& second, double angle) {
  // At λ = 1 the two waves are one, which is a double root that means nothing.
  const auto function = [&](Complex lambda) {
    return determinant(conditions_at(first, 0, lambda), conditions_at(second, angle, lambda)) /
           ((lambda - 1.0) * (lambda - 1.0));
  };
  std::vector<Complex> starts{{1.0007, 1e-4}, {1.02, 1e-3}};
  for (int column = 0; column < 10 * (kHighestExponent - 1); ++column) {
    starts.emplace_back(1.063 + 0.1 * column, 0.01);
    if (column % 3 != 0) continue;
    for (const double height : {0.25, 0.6, 1.1, 1.7})
      starts.emplace_back(1.1 + 0.1 * column, height);
  }
  std::vector<Complex> roots;
  for (const Complex start : starts) {
    if (const std::optional<Complex> root = find_root(function, start)) roots.push_back(*root);
  }
  return roots;
}

std::vector<Complex> laplace_roots(const Support& first, const Support& second, double angle) {
  const double shift = first.fixes_value == second.fixes_value ? 0 : 0.5;
  std::vector<Complex> roots;
  for (int n = 1; n <= 2 * kHighestExponent + 1; ++n) {
    roots.emplace_back((n - shift) * std::numbers::pi / angle);
  }
  return roots;
}

}  // namespace

std::vector<Complex> wedge_exponents(bool fourth_order, const Support& first, const Support& second,
                                     double angle) {
  std::vector<Complex> exponents;
  for (Complex root : (fourth_order ? plate_roots : laplace_roots)(first, second, angle)) {
    root.imag(std::abs(root.imag()) < kSameExponent ? 0 : std::abs(root.imag()));
    const auto is_same = [&](Complex other) { return std::abs(other - root) < kSameExponent; };
    const bool is_wanted = root.real() > (fourth_order ? 1 : 0) && root.real() < kHighestExponent;
    if (is_wanted && !is_same(std::round(root.real())) &&
        std::ranges::none_of(exponents, is_same)) {
      exponents.push_back(root);
    }
  }
  return exponents;
}

}  // namespace biritz::fundamental
