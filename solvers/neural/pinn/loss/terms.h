#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "solvers/geometry/sampler.h"
#include "solvers/neural/pinn/ansatz/span.h"
#include "solvers/neural/pinn/ansatz/time_window.h"
#include "solvers/problem/problem.h"

namespace biritz::pinn {

/// Points that one or more terms share.
struct PointGroup {
  Place place = Place::inside;
  BoundarySampler sampler;
  int dimension = 0;      ///< Of the set that the points fill.
  double share = 1;       ///< Of the boundary, if it lies there.
  std::int64_t rows = 0;  ///< Of measured data, whose points are these and no others.

  [[nodiscard]] PointSet points(std::int64_t count) const;
  /// With the unknowns, and this site's normal, in place of their symbols.
  [[nodiscard]] Expr bound(const Pde& pde, const Expr& expression, const Ansatz& ansatz) const;
};

/// A residual that should be 0 at a site.
struct LossTerm {
  std::string name;
  Expr residual;  ///< In the symbols of the fields, the trained constants and the normal.
  int site = 0;
  /// Its index among the Pde's constraints and then its data. A joint between windows has none.
  std::optional<int> origin;
  double noise = 0;  ///< The standard deviation of measured values, if it is known.
};

/// What the fields must meet on one span of time.
struct Terms {
  Span span;
  std::vector<PointGroup> sites;  ///< The first is the inside.
  std::vector<LossTerm> list;     ///< The equations come first.
  Weights frozen;                 ///< Those of the window before, which the joints read.

  /// `trained`, and then `frozen`.
  [[nodiscard]] Weights with_frozen(Weights trained) const;
};

/// After a window `before`, the initial conditions give way to joints: each field, and those of its
/// rates that the equations leave free, go on from where that window ends.
Terms terms_on(const Problem& problem, Span span, const std::optional<TimeWindow>& before);

/// Whether a field has no equation of its own, and the data that must settle it are noisy.
bool fits_function_to_noise(const Pde& pde);

}  // namespace biritz::pinn
