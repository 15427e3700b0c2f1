#pragma once

#include <span>
#include <string>

#include "solvers/estimate/linearized/assessment.h"
#include "solvers/neural/pinn/loss/terms.h"

namespace biritz::linearized {

/// A part of the problem that residuals at random points cannot show.
struct UnseenData {
  double error = 0;  ///< Roughly the most that it adds to the relative error.
  std::string cause;
};

/// Narrow features of the formulas, and jumps under a derivative, within the span of these terms.
/// `sizes` are the root mean squares of the fields.
UnseenData find_unseen_data(const Problem& problem, const pinn::Terms& terms,
                            const TimeWindow& window, std::span<const double> sizes);

/// With a further constraint for those parts of a condition that points spread over all its parts
/// would miss. A tiny hole can hold the whole solution in place.
Problem with_small_parts_apart(Problem problem);

}  // namespace biritz::linearized
