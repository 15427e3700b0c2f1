#pragma once

#include "solvers/problem/problem.h"

namespace biritz {

/// What the conditions of a built-in Poisson problem do to make its solution unique.
enum class Anchorage : unsigned char {
  firm,      ///< As in every other problem.
  floating,  ///< They give only the slope, and the mean of u is fixed besides.
  /// A Robin coefficient is negative somewhere. The energy then has no minimum, and at an
  /// eigenvalue there is no unique solution.
  indefinite,
};

Anchorage anchorage_of(const Problem& problem);

/// Whether some of these values of a formula are negative, and not just by rounding.
bool has_negative(std::span<const double> values);

}  // namespace biritz
