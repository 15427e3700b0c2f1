#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "solvers/geometry/sampler.h"

namespace biritz::intervals {

/// Where a formula acts: the inside of a domain, or some parts of its boundary.
struct Region {
  Box bounds;
  std::vector<Box> boxes;    ///< They cover it, and lie within `bounds`.
  std::optional<Ball> ball;  ///< One that holds it, or on whose surface it lies.
  bool is_surface = false;
  /// Whether a ball with this centre and radius may reach it.
  std::function<bool(const Point&, double)> is_reached;
  std::function<Sampler()> sampler;
  long double whole = 1;  ///< The measure of the domain, or of all its boundary.
  double share = 1;       ///< Its own, as a fraction of that.

  /// Sweeps it along a further axis, such as time, or sets it at one value of that. The sampler is
  /// then the caller's to replace.
  void add_axis(double min, double max);
  /// Uniform and row-major, and the same in every call.
  [[nodiscard]] std::vector<double> points(int count) const;
};

Region inside_of(const Domain& domain);
/// The parts are ascending.
Region surface_of(const Domain& domain, const std::vector<int>& parts);

}  // namespace biritz::intervals
