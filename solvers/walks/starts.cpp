#include "solvers/walks/starts.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/evaluator.h"
#include "solvers/geometry/sampler.h"

namespace biritz::walks {
namespace {

constexpr std::int64_t kPoolBatchPoints = 256;

void add_squares(const std::vector<double>& values, double factor, double* sums) {
  for (std::size_t i = 0; i < values.size(); ++i) sums[i] += std::pow(factor * values[i], 2);
}

/// Scales them to add up to 1. If they say nothing, they become equal.
void normalize(std::vector<double>& chances) {
  const double total = std::accumulate(chances.begin(), chances.end(), 0.0);
  for (double& chance : chances) {
    chance = std::isnormal(total) ? chance / total : 1 / static_cast<double>(chances.size());
  }
}

}  // namespace

StartPool::StartPool(const Domain& domain, const Walker& walker, const ChainResiduals& residuals,
                     std::int64_t size, int threads, const Ranks& ranks)
    : dimension_(domain.dimension()),
      points_(sample(interior_sampler(domain).points(size), coordinates(dimension_), 0)),
      solution_(size),
      chances_(size) {
  std::vector<double> by_residual(size);
  std::vector<double> by_misfit(size);
  const auto own = ranks.share((size - 1) / kPoolBatchPoints + 1);
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (std::int64_t batch = own.first; batch < own.end; ++batch) {
    const std::int64_t first = batch * kPoolBatchPoints;
    const auto points = std::span(points_).subspan(
        first * dimension_, std::min(kPoolBatchPoints, size - first) * dimension_);
    std::ranges::copy(residuals.solution(points), &solution_[first]);
    const Trail feet = walker.nearest_feet(points);
    for (int link = 0; link < residuals.order(); ++link) {
      const double reach = residuals.reach_of(link, walker.eigenvalue());
      add_squares(residuals.inside(link, points), reach, &by_residual[first]);
      add_squares(residuals.on_boundary(link, feet), reach, &by_misfit[first]);
    }
  }
  ranks.sum(solution_);
  for (std::vector<double>* squares : {&by_residual, &by_misfit}) {
    ranks.sum(*squares);
    normalize(*squares);
  }
  for (std::int64_t i = 0; i < size; ++i) {
    chances_[i] = 0.5 / static_cast<double>(size) + 0.25 * (by_residual[i] + by_misfit[i]);
  }
}

double StartPool::mean_square_of_solution() const {
  return std::inner_product(solution_.begin(), solution_.end(), solution_.begin(), 0.0) /
         static_cast<double>(solution_.size());
}

Starts StartPool::pick(std::int64_t count) const {
  // Even strides through the chances, in their order, give every level of them its due.
  std::vector<std::int64_t> order(chances_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::int64_t i) { return chances_[i]; });

  Starts starts;
  double due = 0.5;
  for (const std::int64_t i : order) {
    const double expected_picks = chances_[i] * static_cast<double>(count);
    for (due += expected_picks; due >= 1; --due) {
      const auto point = points_.begin() + i * dimension_;
      starts.points.insert(starts.points.end(), point, point + dimension_);
      starts.weights.push_back(1 / (expected_picks * static_cast<double>(chances_.size())));
      starts.solution.push_back(solution_[i]);
    }
  }
  return starts;
}

}  // namespace biritz::walks
