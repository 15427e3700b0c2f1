#pragma once

#include "engine/linalg/qr.h"
#include "solvers/fundamental/analyses/ritz.h"
#include "solvers/fundamental/fit/placement.h"
#include "solvers/fundamental/setup/prepared_problem.h"

// The trial spaces of a problem's analysis, at levels that count from 1. Each resolves all waves up
// to the scaled `wave_number` times `kLevelGain` for each level, refers to `prepared`, and may
// throw TooLarge. For buckling the forces are scaled so that the greatest compression is 1.
namespace biritz::fundamental {

inline constexpr double kLevelGain = 1.27;
inline constexpr int kMostTrials = 3000;

/// The loads are polynomials on short spans, and forces on the ends.
TrialSpace beam_trials(const PreparedProblem& prepared, int level, double wave_number);

/// The loads are polynomials over the plate, and along its free edges. One factorisation meets the
/// conditions for them all.
TrialSpace plate_trials(const PreparedProblem& prepared, const Planner& planner, int level,
                        double wave_number, FitPlace& place);

/// These only throw the TooLarge that those would.
void size_beam_trials(const PreparedProblem& prepared, int level, double wave_number);
void size_plate_trials(const PreparedProblem& prepared, const Planner& planner, int level,
                       double wave_number);

/// What the square of this operator on u adds to `TrialSpace::drive`.
struct Drive {
  double factor;
  Jet weights;
};

inline std::vector<Drive> drives_of(const Problem& problem) {
  const Analysis& analysis = *problem.analysis;
  if (!analysis.is_buckling()) return {{1, along(problem.dimension(), {})}};
  std::vector<Drive> drives;
  drives.reserve(analysis.forces.size());
  for (const auto& [direction, force] : analysis.forces) {
    drives.push_back(
        {force / analysis.forces[0].force, along(problem.dimension(), {position_of(direction)})});
  }
  return drives;
}

}  // namespace biritz::fundamental
