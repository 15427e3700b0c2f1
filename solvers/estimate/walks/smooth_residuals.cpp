#include "solvers/estimate/walks/smooth_residuals.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "engine/device.h"
#include "engine/evaluator.h"
#include "engine/linalg/qr.h"
#include "solvers/geometry/sampler.h"

namespace biritz::walks {
namespace {

constexpr std::array kDegreeByDimension{16, 12, 8};
constexpr std::int64_t kInteriorFitPoints = 16384;
constexpr std::int64_t kBoundaryFitPoints = 4096;
/// In shorter chains the noise is bearable.
constexpr int kLeastSmoothedOrder = 3;
/// If more of the rough part may reach u, its bound would be no better than the walks' noise.
constexpr double kMostRoughShare = 0.05;
/// Walks bring their noise down to about this share of what they sample.
constexpr double kNoiseShare = 0.02;

/// All ways to share at most `total` among the axes.
std::vector<std::vector<int>> degrees_up_to(int total, std::size_t axes) {
  if (axes == 0) return {{}};
  std::vector<std::vector<int>> all;
  for (int last = 0; last <= total; ++last) {
    for (std::vector<int>& degrees : degrees_up_to(total - last, axes - 1)) {
      degrees.push_back(last);
      all.push_back(std::move(degrees));
    }
  }
  return all;
}

/// The lowest eigenvalue of −Δ, over that of the smoothest mode which the polynomials miss.
double damping_of_rough_modes(const Domain& domain, double eigenvalue, int degree) {
  const double half_waves = 0.5 * degree + 1;
  const double of_longest_side = std::pow(std::numbers::pi / longest_side(domain.bounds()), 2);
  return eigenvalue / (eigenvalue + of_longest_side * (half_waves * half_waves - 1));
}

/// From the scatter of a few runs of the values, whose mean is 0.
double standard_error_of_mean(std::span<const double> values) {
  std::array<double, 4> sums{};
  for (std::size_t i = 0; i < values.size(); ++i)
    sums[i * sums.size() / values.size()] += values[i];
  return norm_of(sums) / static_cast<double>(values.size());
}

std::vector<double> even_points(const Sampler& sampler, std::int64_t count, int dimension) {
  return sample(sampler.points(count).spread_evenly(), coordinates(dimension), 0);
}

struct JudgedFit {
  PolynomialFit fit;
  double missed = 0;  ///< As the rms of smooth values that would do as much to u.

  [[nodiscard]] double blur() const { return missed + kNoiseShare * fit.rms(); }
};

/// A higher degree misses less, but keeps more noise. Rough values are damped `solves` times.
JudgedFit best_fit(const Domain& domain, double eigenvalue, double solves,
                   std::span<const double> points, std::span<const double> values) {
  const auto of_degree = [&](int degree) {
    JudgedFit judged{{domain.bounds(), degree, points, values}};
    const double damping = damping_of_rough_modes(domain, eigenvalue, degree);
    judged.missed =
        judged.fit.uncertainty() + std::pow(damping, solves) * judged.fit.rms_left_over();
    return judged;
  };
  const int degree = kDegreeByDimension[domain.dimension() - 1];
  return std::ranges::min({of_degree(degree), of_degree(2 * (degree + 1) / 3)}, {},
                          &JudgedFit::blur);
}

}  // namespace

PolynomialFit::PolynomialFit(Box bounds, int degree, std::span<const double> points,
                             std::span<const double> values)
    : bounds_(std::move(bounds)), degrees_(degrees_up_to(degree, bounds_.min.size())) {
  const std::size_t dimension = bounds_.min.size();
  const auto rows = static_cast<int>(values.size());
  const auto columns = static_cast<int>(degrees_.size());
  Matrix system(rows, columns + 1);
  for (int row = 0; row < rows; ++row) {
    const std::vector<double> basis = basis_at(points.subspan(row * dimension, dimension));
    for (int column = 0; column < columns; ++column) system(row, column) = basis[column];
    system(row, columns) = values[row];
  }
  const ThreadScope for_the_same_bits(1);
  // On a boundary many polynomials vanish but for rounding, and must be held back firmly.
  const Matrix fit = fit_columns(std::move(system), 1, nullptr, 1e8);
  coefficients_.assign(fit.entries().begin(), fit.entries().end());
  std::vector<double> left_over = (*this)(points);
  rms_ = norm_of(left_over) / std::sqrt(rows);
  add_scaled(-1, values, left_over);
  rms_left_over_ = norm_of(left_over) / std::sqrt(rows);
  uncertainty_ = standard_error_of_mean(left_over);
}

std::vector<double> PolynomialFit::basis_at(std::span<const double> point) const {
  std::vector<double> basis(degrees_.size(), 1);
  std::array<double, kDegreeByDimension.front() + 1> chebyshev{1};
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    const double t =
        2 * (point[axis] - bounds_.min[axis]) / (bounds_.max[axis] - bounds_.min[axis]) - 1;
    chebyshev[1] = t;
    for (std::size_t n = 2; n < chebyshev.size(); ++n) {
      chebyshev[n] = 2 * t * chebyshev[n - 1] - chebyshev[n - 2];
    }
    for (std::size_t i = 0; i < basis.size(); ++i) basis[i] *= chebyshev[degrees_[i][axis]];
  }
  return basis;
}

std::vector<double> PolynomialFit::operator()(std::span<const double> points) const {
  std::vector<double> values;
  for (std::size_t i = 0; i < points.size(); i += bounds_.min.size()) {
    const std::vector<double> basis = basis_at(points.subspan(i, bounds_.min.size()));
    values.push_back(std::inner_product(basis.begin(), basis.end(), coefficients_.begin(), 0.0));
  }
  return values;
}

std::optional<SmoothResiduals> smooth_residuals(const Domain& domain, const Walker& walker,
                                                const ChainResiduals& residuals, int link) {
  const int dimension = domain.dimension();
  if (residuals.order() < kLeastSmoothedOrder || dimension > std::ssize(kDegreeByDimension) ||
      !domain.holes().empty() || std::holds_alternative<Polygon>(domain.outer())) {
    return std::nullopt;
  }
  const double eigenvalue = walker.eigenvalue();
  const double damping =
      damping_of_rough_modes(domain, eigenvalue, kDegreeByDimension[dimension - 1]);
  if (std::pow(damping, link) > kMostRoughShare) return std::nullopt;

  const std::vector<double> points =
      even_points(interior_sampler(domain), kInteriorFitPoints, dimension);
  const Trail feet =
      walker.nearest_feet(even_points(boundary_sampler(domain), kBoundaryFitPoints, dimension));
  const JudgedFit inside =
      best_fit(domain, eigenvalue, link + 1, points, residuals.inside(link, points));
  // A rough misfit fades within its own wavelength of the boundary, which is worth half a solve.
  const JudgedFit on_boundary =
      best_fit(domain, eigenvalue, link + 0.5, feet.feet.points, residuals.on_boundary(link, feet));
  return SmoothResiduals{
      inside.fit, on_boundary.fit,
      residuals.reach_of(link, eigenvalue) * (inside.missed / eigenvalue + on_boundary.missed)};
}

}  // namespace biritz::walks
