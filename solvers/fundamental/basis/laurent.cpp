#include "solvers/fundamental/basis/laurent.h"

#include "solvers/fundamental/basis/rational.h"

namespace biritz::fundamental {
namespace {

/// The k-th of the `Slopes` of y⁻ⁿ is the k-th of these, over yⁿ⁺ᵏ.
std::array<double, 4> binomials(double n) {
  return {1, n, n * (n + 1) / 2, n * (n + 1) * (n + 2) / 6};
}

Complex whole_power(Complex base, int exponent) {
  Complex result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) {
    if (exponent % 2 == 1) result *= base;
  }
  return result;
}

}  // namespace

void laurent_jets(const Position& centre, double radius, int power,
                  std::span<const Position> points, std::span<SourceJets> jets) {
  const std::array<double, 4> factors = binomials(power);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Complex mirror(points[i][0] - centre[0], centre[1] - points[i][1]);
    const Complex inverse = mirror * (1 / std::norm(mirror));
    Complex term = whole_power(radius * inverse, power);
    Slopes slopes;
    for (int k = 0; k < 4; ++k, term *= inverse) slopes[k] = factors[k] * term;
    jets[i] = jets_with_mirror(slopes, mirror);
  }
}

LaurentSeries::LaurentSeries(const Operator& equation, const Position& centre, double radius,
                             std::span<const double> coefficients)
    : width_(neurons_per_source(SourceKind::pole, equation)),
      centre_(centre),
      radius_(radius),
      coefficients_(coefficients.begin(), coefficients.end()) {}

LaurentSeries::LaurentSeries(const Operator& equation, Unpacker& numbers)
    : width_(neurons_per_source(SourceKind::pole, equation)),
      centre_(numbers.position()),
      radius_(numbers.number()) {
  if (equation.dimension != 2 || equation.has_foundation() || radius_ <= 0) Unpacker::reject();
  while (!numbers.is_done()) {
    for (const double value : numbers.take(width_)) coefficients_.push_back(value);
  }
}

std::vector<double> LaurentSeries::pack() const {
  std::vector<double> numbers{centre_[0], centre_[1], centre_[2], radius_};
  for (const double value : coefficients_) numbers.push_back(value);
  return numbers;
}

template <int order>
void LaurentSeries::add_to_order(std::span<const Position> points, std::span<Jet> jets) const {
  for (std::size_t first = 0; first < points.size(); first += kLanes) {
    const Lanes xs = gather(points, first, 0);
    const Lanes ys = gather(points, first, 1);
    const auto mirror_at = [&](std::size_t i) {
      return Complex(xs[i] - centre_[0], centre_[1] - ys[i]);
    };
    std::array<Lanes, 2> ratio;  // radius/y
    for (std::size_t i = 0; i < kLanes; ++i) {
      const Complex value = mirror_at(i) * (radius_ / std::norm(mirror_at(i)));
      ratio[0][i] = value.real();
      ratio[1][i] = value.imag();
    }
    // Horner's rule, for each of the slopes times its power of y.
    SlopeLanes plain{};
    SlopeLanes mixed{};
    const auto step = [&](std::array<Lanes, 2>& sum, Complex coefficient) {
      for (std::size_t i = 0; i < kLanes; ++i) {
        const Complex value =
            (Complex(sum[0][i], sum[1][i]) + coefficient) * Complex(ratio[0][i], ratio[1][i]);
        sum[0][i] = value.real();
        sum[1][i] = value.imag();
      }
    };
    for (auto power = std::ssize(coefficients_) / width_; power >= 1; --power) {
      const double* own = &coefficients_[(power - 1) * width_];
      const std::array<double, 4> factors = binomials(static_cast<double>(power));
      for (int k = 0; k <= order; ++k) {
        step(plain[k], factors[k] * Complex(own[0], -own[1]));
        if (width_ > 2) step(mixed[k], factors[k] * Complex(own[2], -own[3]));
      }
    }
    for (std::size_t i = 0; i < std::min(kLanes, points.size() - first); ++i) {
      Slopes p = lane_of(plain, i);
      Slopes q = lane_of(mixed, i);
      const Complex inverse = Complex(ratio[0][i], ratio[1][i]) * (1 / radius_);
      Complex scale = 1;
      for (int k = 0; k <= order; ++k, scale *= inverse) {
        q[k] *= scale;
        p[k] = scale * p[k] + mirror_at(i) * q[k];
      }
      jets[first + i] += real_jets(rational_jet(p, q))[0];
    }
  }
}

void LaurentSeries::add_to(std::span<const Position> points, int order, std::span<Jet> jets) const {
  constexpr std::array kByOrder{&LaurentSeries::add_to_order<0>, &LaurentSeries::add_to_order<1>,
                                &LaurentSeries::add_to_order<2>, &LaurentSeries::add_to_order<3>};
  (this->*kByOrder.at(order))(points, jets);
}

}  // namespace biritz::fundamental
