#include "solvers/fundamental/beam/spline.h"

#include <algorithm>

namespace biritz::fundamental {

Jet Spline::Span::jet_at(double x) const {
  const double offset = x - start;
  Jet jet{};
  for (int power = kTerms - 1; power >= 0; --power) {
    for (int order = 3; order > 0; --order)
      jet[order] = jet[order] * offset + order * jet[order - 1];
    jet[0] = jet[0] * offset + coefficients[power];
  }
  return jet;
}

Spline::Spline(const Operator& equation, Unpacker& numbers) {
  do {
    Span& span = spans_.emplace_back(Span{numbers.number()});
    std::ranges::copy(numbers.take(kTerms), span.coefficients.begin());
  } while (!numbers.is_done());
  if (equation.dimension != 1 || !std::ranges::is_sorted(spans_, {}, &Span::start))
    Unpacker::reject();
}

std::vector<double> Spline::pack() const {
  std::vector<double> numbers;
  for (const Span& span : spans_) {
    numbers.push_back(span.start);
    numbers.insert(numbers.end(), span.coefficients.begin(), span.coefficients.end());
  }
  return numbers;
}

void Spline::add_to(std::span<const Position> points, int /*order*/, std::span<Jet> jets) const {
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double x = points[i][0];
    const auto next =
        std::ranges::upper_bound(spans_.begin() + 1, spans_.end(), x, {}, &Span::start);
    jets[i] += (next - 1)->jet_at(x);
  }
}

}  // namespace biritz::fundamental
