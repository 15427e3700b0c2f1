#include "solvers/fundamental/basis/series.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <optional>

#include "engine/machine/parallel.h"

namespace biritz::fundamental {
namespace {

constexpr int kHighestDerivative = 4;

/// Differentiating Tₙ₊₁ = 2xTₙ − Tₙ₋₁ gives each derivative from the one before it.
void fill_chebyshev(double x, double half_side, int derivative, std::span<double> values) {
  x /= half_side;
  const int count = static_cast<int>(values.size());
  for (int order = 0; order <= derivative; ++order) {
    double lower = values[0];  // Of the derivative before, which is being overwritten.
    values[0] = order == 0 ? 1 : 0;
    for (int n = 1; n < count; ++n) {
      const double product = x * values[n - 1] + order * lower / half_side;
      lower = values[n];
      values[n] = n == 1 ? product : 2 * product - values[n - 2];
    }
  }
}

void fill_sines(double x, double half_side, int derivative, std::span<double> values) {
  const double lowest = std::numbers::pi / (2 * half_side);
  const std::complex<double> turn = std::polar(1.0, lowest * (x + half_side));
  std::complex<double> wave = std::polar(1.0, derivative * std::numbers::pi / 2);
  double frequency = 0;
  for (double& value : values) {
    wave *= turn;
    frequency += lowest;
    value = wave.imag();
    for (int i = 0; i < derivative; ++i) value *= frequency;
  }
}

}  // namespace

double SeriesBasis::symbol(const Operator& equation, int i, int j) const {
  const Vec2 wave = std::numbers::pi / 2 * Vec2{(i + 1) / half_sides[0], (j + 1) / half_sides[1]};
  return equation.symbol(dot(wave, wave));
}

std::vector<Powers> SeriesBasis::up_to_total_degree() const {
  std::vector<Powers> all;
  for (int k = 0; k < counts[2]; ++k) {
    for (int j = 0; j < counts[1]; ++j) {
      for (int i = 0; i + j + k < counts[0]; ++i) all.push_back({i, j, k});
    }
  }
  return all;
}

Matrix SeriesBasis::table(int axis, int derivative, std::span<const Position> points) const {
  Matrix values(counts[axis], static_cast<int>(points.size()));
  const auto fill = kind == Kind::sine ? fill_sines : fill_chebyshev;
  for (int i = 0; i < values.columns(); ++i) {
    fill(points[i][axis], half_sides[axis], derivative, values.column(i));
  }
  return values;
}

Series::Series(const Operator& equation, Unpacker& numbers) : equation_(equation) {
  basis_.kind = static_cast<SeriesBasis::Kind>(numbers.integer(0, 1));
  basis_.half_sides = numbers.position();
  if (std::ranges::min(basis_.half_sides) <= 0) Unpacker::reject();
  std::size_t size = 1;
  for (int& count : basis_.counts) {
    count = numbers.integer(1, 1 << 14);
    size *= count;
  }
  const std::span<const double> stored = numbers.take(size);
  coefficients_ = Matrix(basis_.counts[0], basis_.counts[1] * basis_.counts[2]);
  std::ranges::copy(stored, coefficients_.entries().begin());
}

std::vector<double> Series::pack() const {
  std::vector<double> numbers{static_cast<double>(basis_.kind)};
  for (const double half_side : basis_.half_sides) numbers.push_back(half_side);
  for (const int count : basis_.counts) numbers.push_back(count);
  numbers.insert(numbers.end(), coefficients_.entries().begin(), coefficients_.entries().end());
  return numbers;
}

Matrix Series::derivatives(std::span<const Position> points, std::span<const Powers> wanted) const {
  // The tables by axis and derivative. That of the first axis is summed over at once.
  std::array<std::array<Matrix, kHighestDerivative + 1>, 3> tables;
  Matrix result(static_cast<int>(points.size()), static_cast<int>(wanted.size()));
  for (int column = 0; column < result.columns(); ++column) {
    const Powers& powers = wanted[column];
    for (int axis = 0; axis < equation_.dimension; ++axis) {
      Matrix& table = tables[axis][powers[axis]];
      if (table.rows() > 0) continue;
      table = basis_.table(axis, powers[axis], points);
      if (axis == 0) table = multiply(coefficients_, table, Transpose::first);
    }
    for (int point = 0; point < result.rows(); ++point) {
      const double* partial = &tables[0][powers[0]](0, point);
      for (int k = 0; k < basis_.counts[2]; ++k) {
        double sum = 0;
        for (int j = 0; j < basis_.counts[1]; ++j) {
          sum += *partial++ * (equation_.dimension > 1 ? tables[1][powers[1]](j, point) : 1);
        }
        result(point, column) +=
            sum * (equation_.dimension > 2 ? tables[2][powers[2]](k, point) : 1);
      }
    }
  }
  return result;
}

void Series::add_to(std::span<const Position> points, int order, std::span<Jet> jets) const {
  const Matrix found = derivatives(points, jet_layout(equation_.dimension, order));
  for (int entry = 0; entry < found.columns(); ++entry) {
    for (int point = 0; point < found.rows(); ++point) jets[point][entry] += found(point, entry);
  }
}

std::vector<double> Series::load(std::span<const Position> points) const {
  constexpr std::size_t kBlock = 256;
  std::vector<std::pair<double, Powers>> partials = equation_.partials();
  // The operator only scales each sine, which takes one pass in place of several.
  std::optional<Series> scaled;
  if (basis_.kind == SeriesBasis::Kind::sine) {
    scaled.emplace(equation_, basis_, coefficients_);
    for (int j = 0; j < basis_.counts[1]; ++j) {
      for (int i = 0; i < basis_.counts[0]; ++i)
        scaled->coefficients_(i, j) *= basis_.symbol(equation_, i, j);
    }
    partials = {{1, {}}};
  }
  const Series& source = scaled ? *scaled : *this;
  std::vector<Powers> wanted(partials.size());
  std::ranges::transform(partials, wanted.begin(), &std::pair<double, Powers>::second);
  std::vector<double> loads(points.size());
  run_in_blocks(points.size(), kBlock, 0, [&](std::size_t first, std::size_t count) {
    const Matrix found = source.derivatives(points.subspan(first, count), wanted);
    for (int term = 0; term < found.columns(); ++term) {
      for (int i = 0; i < found.rows(); ++i)
        loads[first + i] += partials[term].first * found(i, term);
    }
  });
  return loads;
}

}  // namespace biritz::fundamental
