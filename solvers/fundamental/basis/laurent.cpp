#include "solvers/fundamental/basis/laurent.h"

namespace biritz::fundamental {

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

void LaurentSeries::add_to(std::span<const Position> points, int order, std::span<Jet> jets) const {
  const int powers = static_cast<int>(coefficients_.size()) / width_;
  cpu::add_poles({{&centre_, 1}, width_, powers, radius_}, coefficients_.data(),
                 targets_of(points, order, jets));
}

}  // namespace biritz::fundamental
