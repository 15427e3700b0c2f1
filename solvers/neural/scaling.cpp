#include "solvers/neural/scaling.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "engine/evaluator.h"
#include "solvers/geometry/sampler.h"
#include "solvers/neural/boundary_data.h"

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

/// Roughly the rms of Δ^k u, at each k from 1 to the equation's order.
std::vector<double> laplacian_sizes(const Problem& problem, const BoundarySampler& sampler,
                                    double eigenvalue) {
  const int order = problem.equation.order;
  std::vector<double> sizes(order + 1);
  sizes[order] = Averager(interior_sampler(problem.domain)).rms(problem.equation.source);
  for (int k = order - 1; k >= 1; --k) {
    sizes[k] = std::max(sizes[k + 1] / eigenvalue,
                        Averager(sampler).rms(boundary_laplacian(problem, sampler.part, k)));
  }
  return sizes;
}

}  // namespace

ExprVector Scaling::to_scaled(const ExprVector& x) const {
  ExprVector scaled(x.size());
  for (std::size_t axis = 0; axis < x.size(); ++axis)
    scaled[axis] = (x[axis] - origin[axis]) / length;
  return scaled;
}

Scaling raw_scaling(const Problem& problem) {
  return {.origin = Point(problem.dimension()),
          .link_sizes = std::vector<double>(problem.equation.order, 1)};
}

double lowest_eigenvalue(const Domain& domain) {
  double of_bounds = 0;
  for (int axis = 0; axis < domain.dimension(); ++axis) {
    of_bounds += kPiSquared / std::pow(domain.bounds().max[axis] - domain.bounds().min[axis], 2);
  }
  // That of a cube with the same ratio of boundary to volume, which sees holes and thin arms.
  return std::max(of_bounds,
                  kPiSquared * std::pow(domain.boundary_to_volume(), 2) / (4 * domain.dimension()));
}

double loosened_eigenvalue(const Problem& problem) {
  const BoundarySampler sampler = boundary_sampler(problem.domain);
  const BoundaryData data = boundary_data(problem, sampler);
  const Averager edge(sampler);
  const double rigid = lowest_eigenvalue(problem.domain);
  const double by_springs =
      problem.domain.boundary_to_volume() * std::abs(edge.mean(data.coefficient));
  return std::min(rigid, rigid * edge.mean(data.fixes_value) + by_springs);
}

Scaling fitted_scaling(const Problem& problem) {
  const Domain& domain = problem.domain;
  Scaling scaling{.origin = Point(domain.dimension()), .length = domain.size()};
  std::ranges::transform(domain.bounds().min, domain.bounds().max, scaling.origin.begin(),
                         [](double low, double high) { return std::midpoint(low, high); });

  const BoundarySampler sampler = boundary_sampler(domain);
  const BoundaryData data = boundary_data(problem, sampler);
  const Averager edge(sampler);
  const double fixed_share = edge.mean(data.fixes_value);
  const double coefficient = edge.mean(data.coefficient);
  const double eigenvalue = loosened_eigenvalue(problem);

  if (fixed_share > 0) {
    scaling.offset = edge.mean(data.value) / fixed_share;
  } else if (coefficient > 0) {
    scaling.offset = edge.mean(data.flux) / coefficient;
  }
  const double variation = edge.rms(data.fixes_value * (data.value - scaling.offset));
  const double slope = edge.rms(data.slope + data.flux - scaling.offset * data.coefficient);
  const double by_slope = slope / std::max(std::sqrt(eigenvalue), coefficient);
  const std::vector<double> laplacians = laplacian_sizes(problem, sampler, eigenvalue);
  // The last entry keeps the rounding error of a constant solution from setting the size.
  scaling.size = usable(
      std::max({variation, by_slope, laplacians[1] / eigenvalue, 1e-9 * std::abs(scaling.offset)}));

  // If a link is harmonic, the next one's error should at least count for little. A clamped edge
  // bends u without any source.
  const double length = scaling.length;
  const double least_ratio =
      problem.has_condition({Trace::value, Trace::slope}) ? eigenvalue * length * length : 1e-6;
  for (int k = 1; k < problem.equation.order; ++k) {
    const double size = laplacians[k] * std::pow(length, k) * std::pow(length, k) / scaling.size;
    scaling.link_sizes.push_back(std::max(size, least_ratio * scaling.link_sizes.back()));
  }
  return scaling;
}

}  // namespace biritz
