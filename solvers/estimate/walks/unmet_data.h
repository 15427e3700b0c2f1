#pragma once

#include <string>

#include "solvers/problem/problem.h"

namespace biritz {

/// What the source and the boundary data may hold that uniform points do not meet. Neither a
/// network's training nor the walks on its residuals can know of it.
struct UnmetData {
  double error = 0;  ///< About the most that it adds to the relative L2 error of u.
  std::string cause;
};

/// `size` is the root mean square of u. The error is 0 if interval bounds show that all is met.
UnmetData find_unmet_data(const Problem& problem, double size);

/// Whether some datum is steep or switches, so that few points may miss what many would meet.
bool has_sharp_data(const Problem& problem);

}  // namespace biritz
