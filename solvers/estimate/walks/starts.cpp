#include "solvers/estimate/walks/starts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "engine/evaluator.h"
#include "engine/machine/parallel.h"
#include "solvers/estimate/walks/axis_histograms.h"
#include "solvers/geometry/sampler.h"

namespace biritz::walks {
namespace {

constexpr std::int64_t kPoolBatchPoints = 256;
/// Each stage of a chase is drawn like the worst of the one before, and so gets to rarer points.
constexpr int kChaseStages = 5;
constexpr std::int64_t kPointsPerWorst = 16;
constexpr int kLeastChasedDimension = 4;

void add_squares(const std::vector<double>& values, double factor, double* sums) {
  for (std::size_t i = 0; i < values.size(); ++i) sums[i] += std::pow(factor * values[i], 2);
}

/// The indices from `first` on, from that of the least value up.
std::vector<std::int64_t> rising_order(const std::vector<double>& values, std::int64_t first) {
  std::vector<std::int64_t> order(values.size() - first);
  std::iota(order.begin(), order.end(), first);
  std::ranges::stable_sort(order, {}, [&](std::int64_t i) { return values[i]; });
  return order;
}

}  // namespace

StartPool::StartPool(const Domain& domain, const Walker& walker, const ChainResiduals& residuals,
                     std::int64_t size, int threads, const Ranks& ranks)
    : dimension_(domain.dimension()), weights_(size, 1 / static_cast<double>(size)) {
  examine(sample(interior_sampler(domain).points(size), coordinates(dimension_), 0), walker,
          residuals, threads, ranks);
  const auto* box = std::get_if<Box>(&domain.outer());
  if (box == nullptr || !domain.holes().empty() || dimension_ < kLeastChasedDimension) return;

  const std::int64_t stage_size = std::min<std::int64_t>(size / 4, 1024);
  std::mt19937_64 random(size);
  std::vector<AxisHistograms> stages;
  for (std::int64_t first = 0; std::ssize(stages) < kChaseStages;) {
    stages.emplace_back(*box, worst_points(first));
    first = std::ssize(weights_);
    examine(stages.back().draw(stage_size, random), walker, residuals, threads, ranks);
    // As if all had been drawn from the mixture of the stages.
    weights_.clear();
    for (std::size_t i = 0; i < points_.size(); i += dimension_) {
      auto density = static_cast<double>(size);
      for (const AxisHistograms& stage : stages) {
        density += static_cast<double>(stage_size) *
                   stage.density(std::span(points_).subspan(i, dimension_));
      }
      weights_.push_back(1 / density);
    }
  }
}

void StartPool::examine(const std::vector<double>& points, const Walker& walker,
                        const ChainResiduals& residuals, int threads, const Ranks& ranks) {
  const std::int64_t count = std::ssize(points) / dimension_;
  const std::int64_t known = std::ssize(solution_);
  points_.insert(points_.end(), points.begin(), points.end());
  const std::array columns{&solution_, &squared_residuals_, &squared_misfits_};
  for (std::vector<double>* column : columns) column->resize(known + count);
  const auto own = ranks.share((count - 1) / kPoolBatchPoints + 1);
  run_in_parallel(own.count(), threads, [&](std::int64_t job) {
    const std::int64_t first = (own.first + job) * kPoolBatchPoints;
    const auto part = std::span(points).subspan(
        first * dimension_, std::min(kPoolBatchPoints, count - first) * dimension_);
    std::ranges::copy(residuals.solution(part), &solution_[known + first]);
    const Trail feet = walker.nearest_feet(part);
    for (int link = 0; link < residuals.order(); ++link) {
      const double reach = residuals.reach_of(link, walker.eigenvalue());
      add_squares(residuals.inside(link, part), reach, &squared_residuals_[known + first]);
      add_squares(residuals.on_boundary(link, feet), reach, &squared_misfits_[known + first]);
    }
  });
  for (std::vector<double>* column : columns) ranks.sum(std::span(*column).subspan(known));
}

std::vector<double> StartPool::badness() const {
  std::vector<double> result(weights_.size());
  const double total_weight = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  for (const std::vector<double>* squares : {&squared_residuals_, &squared_misfits_}) {
    const double mean =
        std::inner_product(weights_.begin(), weights_.end(), squares->begin(), 0.0) / total_weight;
    for (std::size_t i = 0; i < result.size(); ++i) {
      result[i] += 0.5 * (std::isnormal(mean) ? (*squares)[i] / mean : 1);
    }
  }
  return result;
}

std::vector<double> StartPool::worst_points(std::int64_t first) const {
  const std::vector<std::int64_t> order = rising_order(badness(), first);
  std::vector<double> worst;
  for (const std::int64_t i : std::span(order).last(order.size() / kPointsPerWorst)) {
    const auto point = points_.begin() + i * dimension_;
    worst.insert(worst.end(), point, point + dimension_);
  }
  return worst;
}

double StartPool::mean_square_of_solution() const {
  double sum = 0;
  for (std::size_t i = 0; i < weights_.size(); ++i)
    sum += weights_[i] * solution_[i] * solution_[i];
  return sum;
}

Starts StartPool::pick(std::int64_t count) const {
  const std::vector<double> bad = badness();
  const double picks_per_weight =
      static_cast<double>(count) / std::accumulate(weights_.begin(), weights_.end(), 0.0);
  Starts starts;
  double due = 0.5;
  // Even strides in the order of badness give every level of it its due.
  for (const std::int64_t i : rising_order(bad, 0)) {
    const double rate = picks_per_weight * (1 + bad[i]) / 2;
    due += rate * weights_[i];
    while (static_cast<double>(starts.weights.size() + 1) <= due) {
      const auto point = points_.begin() + i * dimension_;
      starts.points.insert(starts.points.end(), point, point + dimension_);
      starts.weights.push_back(1 / rate);
      starts.solution.push_back(solution_[i]);
    }
  }
  return starts;
}

}  // namespace biritz::walks
