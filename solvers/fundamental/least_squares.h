#pragma once

#include <memory>

#include "solvers/solution.h"
#include "solvers/solve.h"

// The `least_squares` method: one wide layer of closed-form neurons, fitted by linear least squares
// at rising levels of refinement. docs/internals/least-squares.md describes it.
namespace biritz {

/// The "kind" in the archive of such a solution.
inline constexpr const char* kLeastSquaresKind = "least_squares";

inline constexpr int kLeastSquaresDimensions = 3;

/// Whether the dimension and the order of the equation are within its range.
bool least_squares_applies(const Problem& problem);

/// Throws InputError if the method cannot take the problem: more than three dimensions, a plate
/// that can move as a rigid body, or more edges than its limit.
void check_least_squares(const Problem& problem);

/// Refines until the estimated error meets `solver.tolerance`. It writes no checkpoints. A run that
/// is interrupted holds the last level that was finished, or no solution if there was none.
Result solve_least_squares(const Problem& problem, const SolveOptions& options);

std::shared_ptr<const Solution> restore_least_squares(const Problem& problem,
                                                      const Archive& archive);

}  // namespace biritz
