#include "solvers/estimate/walks/axis_histograms.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace biritz::walks {

AxisHistograms::AxisHistograms(Box box, std::span<const double> points)
    : box_(std::move(box)), densities_(box_.min.size()) {
  constexpr double kUniformShare = 0.1;
  for (auto& bins : densities_) bins.fill(kUniformShare);
  const double per_point = (1 - kUniformShare) * kBins * static_cast<double>(densities_.size()) /
                           static_cast<double>(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::size_t axis = i % densities_.size();
    densities_[axis][bin_of(points[i], axis)] += per_point;
  }
}

int AxisHistograms::bin_of(double coordinate, std::size_t axis) const {
  const double share = (coordinate - box_.min[axis]) / (box_.max[axis] - box_.min[axis]);
  return std::clamp(static_cast<int>(share * kBins), 0, kBins - 1);
}

std::vector<double> AxisHistograms::draw(std::int64_t count, std::mt19937_64& random) const {
  std::vector<double> points(count * densities_.size());
  for (std::size_t axis = 0; axis < densities_.size(); ++axis) {
    std::discrete_distribution<int> bin(densities_[axis].begin(), densities_[axis].end());
    std::uniform_real_distribution<double> within_bin;
    for (std::size_t i = axis; i < points.size(); i += densities_.size()) {
      const int start = bin(random);
      points[i] = std::lerp(box_.min[axis], box_.max[axis], (start + within_bin(random)) / kBins);
    }
  }
  return points;
}

double AxisHistograms::density(std::span<const double> point) const {
  double product = 1;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    product *= densities_[axis][bin_of(point[axis], axis)];
  }
  return product;
}

}  // namespace biritz::walks
