#include "solvers/estimate/walks/smooth_residuals.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "engine/device.h"
#include "engine/evaluator.h"
#include "engine/linalg/qr.h"
#include "solvers/geometry/sampler.h"
#include "solvers/intervals/bisection.h"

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

template <class Visit>
void PolynomialFit::visit_products(std::span<const double> points, const Visit& visit) const {
  const std::size_t dimension = centre_.size();
  std::vector<fundamental::Position> moved(points.size() / dimension);
  for (std::size_t i = 0; i < points.size(); ++i)
    moved[i / dimension][i % dimension] = points[i] - centre_[i % dimension];
  const std::array tables{basis_.table(0, 0, moved), basis_.table(1, 0, moved),
                          basis_.table(2, 0, moved)};
  const std::vector<fundamental::Powers> products = basis_.up_to_total_degree();
  for (int point = 0; point < std::ssize(moved); ++point) {
    for (int product = 0; const auto& [i, j, k] : products)
      visit(point, product++, tables[0](i, point) * tables[1](j, point) * tables[2](k, point));
  }
}

PolynomialFit::PolynomialFit(const Box& bounds, int degree, std::span<const double> points,
                             std::span<const double> values)
    : centre_(intervals::point_in(bounds)) {
  for (std::size_t axis = 0; axis < centre_.size(); ++axis) {
    basis_.half_sides[axis] = bounds.max[axis] - centre_[axis];
    basis_.counts[axis] = degree + 1;
  }
  const auto rows = static_cast<int>(values.size());
  const auto columns = static_cast<int>(basis_.up_to_total_degree().size());
  Matrix system(rows, columns + 1);
  visit_products(points, [&](int row, int column, double value) { system(row, column) = value; });
  std::ranges::copy(values, system.column(columns).begin());
  const ThreadScope for_the_same_bits(1);
  // On a boundary many polynomials vanish but for rounding, and must be held back firmly.
  const Matrix fit = fit_columns(system, 1, nullptr, 1e8);
  coefficients_.assign(fit.entries().begin(), fit.entries().end());
  std::vector<double> left_over = (*this)(points);
  rms_ = norm_of(left_over) / std::sqrt(rows);
  add_scaled(-1, values, left_over);
  rms_left_over_ = norm_of(left_over) / std::sqrt(rows);
  uncertainty_ = standard_error_of_mean(left_over);
}

std::vector<double> PolynomialFit::operator()(std::span<const double> points) const {
  std::vector<double> values(points.size() / centre_.size());
  visit_products(points, [&](int point, int product, double value) {
    values[point] += coefficients_[product] * value;
  });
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
