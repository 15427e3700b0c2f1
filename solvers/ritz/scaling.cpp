#include "solvers/ritz/scaling.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "engine/evaluator.h"
#include "solvers/geometry/sampler.h"
#include "solvers/ritz/boundary_data.h"

namespace biritz {
namespace {

constexpr double kPiSquared = std::numbers::pi * std::numbers::pi;

/// Averages over one fixed draw of points, so that a problem always gets the same scaling.
class Averager {
 public:
  explicit Averager(const Sampler& sampler) : points_(sampler.points(4096)) {}

  [[nodiscard]] double mean(const Expr& function) const {
    const std::vector<double> values = sample(points_, {function}, 0);
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  }

  [[nodiscard]] double rms(const Expr& function) const {
    const std::vector<double> values = sample(points_, {function}, 0);
    // hypot, since the squares of very large or small data would leave the range of a double.
    return std::accumulate(values.begin(), values.end(), 0.0,
                           [](double norm, double value) { return std::hypot(norm, value); }) /
           std::sqrt(static_cast<double>(values.size()));
  }

 private:
  PointSet points_;
};

/// 1 in place of the size of data that are all zero.
double usable(double size) { return std::isnormal(size) ? size : 1; }

/// Neumann and Robin parts hold u more loosely than Dirichlet ones, so a source lifts it further.
double loosened_eigenvalue(const Domain& domain, double fixed_share, double mean_coefficient) {
  const double rigid = lowest_eigenvalue(domain);
  const double by_springs = domain.boundary_to_volume() * std::abs(mean_coefficient);
  return std::min(rigid, rigid * fixed_share + by_springs);
}

}  // namespace

ExprVector Scaling::to_scaled(const ExprVector& x) const {
  ExprVector scaled(x.size());
  for (std::size_t axis = 0; axis < x.size(); ++axis)
    scaled[axis] = (x[axis] - origin[axis]) / length;
  return scaled;
}

Scaling raw_scaling(int dimension) { return {.origin = Point(dimension)}; }

double lowest_eigenvalue(const Domain& domain) {
  double of_bounds = 0;
  for (int axis = 0; axis < domain.dimension(); ++axis) {
    of_bounds += kPiSquared / std::pow(domain.bounds().max[axis] - domain.bounds().min[axis], 2);
  }
  // That of a cube with the same ratio of boundary to volume, which sees holes and thin arms.
  return std::max(of_bounds,
                  kPiSquared * std::pow(domain.boundary_to_volume(), 2) / (4 * domain.dimension()));
}

Scaling fitted_scaling(const Problem& problem) {
  const Domain& domain = problem.domain;
  Scaling scaling{.origin = Point(domain.dimension()), .length = domain.size()};
  std::ranges::transform(domain.bounds().min, domain.bounds().max, scaling.origin.begin(),
                         [](double low, double high) { return std::midpoint(low, high); });

  const BoundarySampler sampler = boundary_sampler(domain);
  const BoundaryData data = boundary_data(problem, sampler);
  const Averager edge(sampler);
  const double source = Averager(interior_sampler(domain)).rms(problem.equation.source);
  const double fixed_share = edge.mean(data.fixes_value);
  const double coefficient = edge.mean(data.coefficient);
  const double eigenvalue = loosened_eigenvalue(domain, fixed_share, coefficient);

  if (fixed_share > 0) {
    scaling.offset = edge.mean(data.value) / fixed_share;
  } else if (coefficient > 0) {
    scaling.offset = edge.mean(data.flux) / coefficient;
  }
  const double variation = edge.rms(data.fixes_value * (data.value - scaling.offset));
  const double slope = edge.rms(data.slope + data.flux - scaling.offset * data.coefficient);
  const double by_slope = slope / std::max(std::sqrt(eigenvalue), coefficient);
  const double laplacian = problem.equation.kind == EquationKind::poisson
                               ? source
                               : std::max(source / eigenvalue, edge.rms(data.laplacian));
  // The last entry keeps the rounding error of a constant solution from setting the size.
  scaling.size = usable(
      std::max({variation, by_slope, laplacian / eigenvalue, 1e-9 * std::abs(scaling.offset)}));
  // If u is harmonic, the second network's error should at least count for little.
  scaling.laplacian_size =
      std::max(laplacian * scaling.length * scaling.length / scaling.size, 1e-6);
  return scaling;
}

}  // namespace biritz
