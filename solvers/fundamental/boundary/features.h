#pragma once

#include <vector>

#include "solvers/fundamental/loads/loads.h"

namespace biritz::fundamental {

/// At a distance d from here the solution can vary over a length of `size` + d.
struct Feature {
  Vec2 at;
  double size = 0;
};

/// What the loads and the boundary data ask of a 2-D boundary.
struct Features {
  /// By part, the parameters at which the solution is not smooth, in no order.
  std::vector<std::vector<double>> breaks;
  std::vector<Feature> sites;
};

/// Those of distributed loads and of boundary data.
Features find_features(const NormalizedProblem& scaled, const Loads& loads);

/// Adds those of pins, walls and line loads.
void add_support_features(const NormalizedProblem& scaled, Features& features);

/// The least of `size` + d over the sites.
double size_near(std::span<const Feature> sites, Vec2 point);

}  // namespace biritz::fundamental
