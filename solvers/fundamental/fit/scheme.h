#pragma once

#include <memory>

#include "engine/linalg/qr.h"
#include "solvers/fundamental/setup/prepared_problem.h"

namespace biritz::fundamental {

/// The answer under one set of loads at one level.
struct LevelFit {
  Expansion expansion;
  /// The weighted residual at points that were not fitted, which is about the error's energy norm.
  double residual = 0;
  /// The relative error that the unmet part of the load may cause. No level can show it.
  double load_error = 0;
  /// The largest misfit on small features of the boundary data, in units of u.
  double feature_misfit = 0;
  /// The answer for a coarser fit of the load, where the load is not met in full. Else empty.
  Expansion with_coarser_load;
  /// By holder, the reactions that were among the unknowns. Empty if there were none.
  std::vector<double> reactions;
};

/// A way to solve one problem at rising levels. It refers to the arguments from which it was made.
class Scheme {
 public:
  Scheme() = default;
  Scheme(const Scheme&) = delete;
  Scheme& operator=(const Scheme&) = delete;
  virtual ~Scheme() = default;

  /// Levels count from 1. Like the making of a scheme, both may throw TooLarge.
  virtual void check_size(int level) const = 0;
  /// One for each of the problem's cases and combinations, or else its only one.
  virtual std::vector<LevelFit> fit_level(int level) = 0;
};

/// In 1-D: a Taylor series on each of many short spans.
std::unique_ptr<Scheme> make_span_scheme(const PreparedProblem& prepared);

/// Of `beam`, which is the problem's with other point forces. In place of its `load`, each span
/// between the `breaks` has a column of Taylor coefficients about its start. The breaks include the
/// beam's own.
Expansion deflection_under(const PreparedProblem& prepared, const Beam& beam,
                           const std::vector<double>& breaks, const Matrix& loads);

/// In 2-D and 3-D: neurons that meet the load, plus sources that are fitted on the boundary alone.
/// Errors are measured at the `probes`.
std::unique_ptr<Scheme> make_source_scheme(const PreparedProblem& prepared,
                                           std::span<const Position> probes, double tolerance,
                                           FitPlace& place);

}  // namespace biritz::fundamental
