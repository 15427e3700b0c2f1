#pragma once

#include "solvers/fundamental/loads/smooth_fit.h"
#include "solvers/fundamental/setup/prepared_problem.h"

namespace biritz::fundamental {

/// Neurons that meet the loads inside a domain, with no regard to its boundary.
struct ParticularSolution {
  Expansion expansion;
  /// The same with a coarser fit of the load, where that is not met in full. Else empty.
  Expansion coarser;
  /// As in `SmoothFit`.
  double doubt = 0;
  double missed_peak = 0;
};

/// The last four arguments are those of `fit_smooth`.
ParticularSolution meet_loads(const PreparedProblem& prepared, double accuracy, double least_total,
                              FitPlace& place, const TieBreaker& tie_breaker);

/// What a load case's forces on edges and corners add to the targets of its plate's conditions.
std::vector<double> edge_loads_in(const Conditions& conditions, const PreparedProblem& load_case);

}  // namespace biritz::fundamental
