#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "solvers/geometry/domain.h"

namespace biritz {

/// Where a point lies among the parts of a boundary. Distances are negative outside the domain, and
/// those from an ellipse are lower bounds.
struct Clearance {
  int part = 0;  ///< The nearest one.
  double distance = INFINITY;
  double distance_to_absorbing = INFINITY;
};

/// Distances to a domain's boundary, in any dimension.
class Walls {
 public:
  /// `absorbs` marks the parts at which a random walk would end.
  explicit Walls(Domain domain, std::vector<bool> absorbs = {});

  [[nodiscard]] bool absorbs(int part) const { return absorbs_[part]; }
  [[nodiscard]] Clearance clearance(std::span<const double> x) const;
  /// Writes a point of the part that is about the nearest to x, and the outward normal there.
  void project(std::span<const double> x, int part, std::span<double> foot,
               std::span<double> normal) const;

 private:
  void include(Clearance& clearance, int part, double distance) const;
  void include_box(Clearance& clearance, int shape, std::span<const double> x) const;

  Domain domain_;
  std::vector<bool> absorbs_;
  std::vector<const Shape*> shapes_;  ///< Copies of the domain share these.
  std::vector<int> first_part_of_shape_;
};

}  // namespace biritz
