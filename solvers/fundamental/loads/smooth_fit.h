#pragma once

#include <functional>
#include <memory>

#include "engine/linalg/qr.h"
#include "solvers/fundamental/basis/series.h"
#include "solvers/fundamental/boundary/conditions.h"
#include "solvers/fundamental/loads/loads.h"

namespace biritz::fundamental {

/// Smooth neurons that solve the equation under a formula's load, with no regard to the boundary.
struct SmoothFit {
  std::shared_ptr<const Series> series;
  /// Where the load could not be met in full: a coarser fit, which shows how much that matters.
  std::shared_ptr<const Series> coarser;
  /// A total force that would do as much harm as the misfit can, beyond what `coarser` shows.
  double doubt = 0;
  double total = 0;  ///< The integral of the load's absolute value.
  /// For Poisson's equation in 3-D, where u rises steeply toward a small source: the most that the
  /// unmet narrow features of the load may add to u at any point.
  double missed_peak = 0;
};

/// Many polynomials meet a load. Of those, the fit takes the one that best meets these conditions,
/// which must have enough points for its degree.
using TieBreaker = std::function<Conditions(int degree)>;

/// Tries polynomials of rising degree, and in 2-D then ever finer sine series, until the misfit is
/// `accuracy` times the larger of the total and `least_total`.
SmoothFit fit_smooth(const Expr& load, std::span<const Cell> cells, const NormalizedProblem& scaled,
                     double accuracy, double least_total, FitPlace& place,
                     const TieBreaker& tie_breaker = {});

}  // namespace biritz::fundamental
