#pragma once

#include "solvers/run/method.h"

// The `least_squares` method: one wide layer of closed-form neurons, fitted by linear least squares
// at rising levels of refinement. docs/internals/least-squares.md describes it.
namespace biritz {

/// The "kind" in the archive of such a solution.
inline constexpr const char* kLeastSquaresKind = "least_squares";

inline constexpr int kLeastSquaresDimensions = 3;

/// It refines until the estimated error meets `solver.tolerance`, and writes no checkpoints. A run
/// that is stopped holds the last level that was finished, if there was one.
Method least_squares();

namespace fundamental {

/// On the calling thread. Null unless the answer has an error estimate.
std::shared_ptr<const Solution> solve_again(const Problem& problem);

}  // namespace fundamental

}  // namespace biritz
