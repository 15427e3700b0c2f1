#include "solvers/estimate/walks/small_parts.h"

#include <cmath>

#include "engine/evaluator.h"
#include "engine/linalg/matrix.h"
#include "solvers/geometry/sampler.h"

namespace biritz::walks {
namespace {

/// A part that a larger share of the walks meets is left to them.
constexpr double kRareShareOfWalks = 0.02;
constexpr std::int64_t kPointsOnParts = 64;

/// The mean of (a/r)^(2d − 4) about a ball of radius a, out to `reach`·a, over its share of volume.
double spread_of_square(int dimension, double reach) {
  if (dimension == 3) return 3 * reach;
  return dimension == 4 ? 4 * std::log1p(reach) : dimension / (dimension - 4.0);
}

/// In the units of the link's value, over a length for a flux or a slope.
double rms_misfit(const Domain& domain, const Walker& walker, const ChainResiduals& residuals,
                  int link, const std::vector<int>& parts, double length) {
  Trail feet = walker.nearest_feet(sample(boundary_sampler(domain, parts).points(kPointsOnParts),
                                          coordinates(domain.dimension()), 0));
  for (Contact& contact : feet.contacts) contact.depth_of_start = length;
  std::vector<double> misfits = residuals.on_boundary(link, feet);
  for (std::size_t i = 0; i < misfits.size(); ++i) {
    if (!walker.walls().absorbs(feet.contacts[i].part)) misfits[i] *= length;
  }
  return norm_of(misfits) / std::sqrt(kPointsOnParts);
}

std::vector<int> parts_of_shape(const Domain& domain, int shape) {
  std::vector<int> parts;
  for (int part = 0; part < std::ssize(domain.parts()); ++part) {
    if (domain.parts()[part].shape == shape) parts.push_back(part);
  }
  return parts;
}

double error_from_small_holes(const Domain& domain, const Walker& walker,
                              const ChainResiduals& residuals) {
  const int dimension = domain.dimension();
  if (dimension < 3) return 0;
  double error = 0;
  for (int shape = 1; shape <= std::ssize(domain.holes()); ++shape) {
    // As if it were a ball, about which an error fades as r^(2 − d).
    const Shape& hole = domain.shape(shape);
    const double radius = longest_side(bounds_of(hole)) / 2;
    const double length = radius / (dimension - 2);
    const auto share = static_cast<double>(volume_of(hole) / volume_of(domain.outer()));
    const double of_walks = share * dimension / (radius * length * walker.eigenvalue());
    if (of_walks > kRareShareOfWalks) continue;
    const double nearby =
        std::sqrt(share * spread_of_square(dimension, walker.thickness() / (2 * radius)));
    for (int link = 0; link < residuals.order(); ++link) {
      const double effect =
          link == 0 ? nearby : of_walks * residuals.reach_of(link, walker.eigenvalue());
      error = std::hypot(error, effect * rms_misfit(domain, walker, residuals, link,
                                                    parts_of_shape(domain, shape), length));
    }
  }
  return error;
}

/// From conditions that hold on little of the boundary. Their misfits act as point loads do.
double error_from_small_conditions(const Problem& problem, const Walker& walker,
                                   const ChainResiduals& residuals) {
  const Domain& domain = problem.domain;
  const double length = domain.boundary_to_volume() / walker.eigenvalue();
  double error = 0;
  for (const BoundaryCondition& condition : problem.conditions) {
    double share = 0;
    for (const int part : condition.parts) share += domain.parts()[part].share;
    const bool is_on_holes = domain.parts()[condition.parts.front()].shape > 0;
    if (share > kRareShareOfWalks || (is_on_holes && domain.dimension() >= 3)) continue;
    for (int link = 0; link < residuals.order(); ++link) {
      error = std::hypot(error,
                         2 * share * residuals.reach_of(link, walker.eigenvalue()) *
                             rms_misfit(domain, walker, residuals, link, condition.parts, length));
    }
  }
  return error;
}

}  // namespace

double error_from_small_parts(const Problem& problem, const Walker& walker,
                              const ChainResiduals& residuals) {
  return error_from_small_holes(problem.domain, walker, residuals) +
         error_from_small_conditions(problem, walker, residuals);
}

}  // namespace biritz::walks
