#pragma once

#include <cstdint>
#include <vector>

#include "engine/graph/expr.h"
#include "engine/plan/backend.h"
#include "solvers/neural/network_method.h"

namespace biritz {

/// Every constant of a training run: what the problem file sets, and defaults for the rest.
struct Recipe {
  std::vector<int> widths;
  std::vector<double> frequencies;  ///< sκ, for each unit of a Fourier layer.
  std::int64_t interior_points = 0;
  std::int64_t boundary_points = 0;
  bool spreads_points = true;
  std::int64_t steps = 0;
  std::int64_t test_every = 0;
  /// The result is the mean of the weights after these steps. They ascend, and end with `steps`.
  std::vector<std::int64_t> averaged_steps;
  Adam adam;
  Expr penalty;  ///< γ, as a schedule.
};

/// `resumed` is the checkpoint that the run goes on from, if any.
Recipe make_recipe(const Problem& problem, NetworkMethod method, const Archive* resumed = nullptr);

}  // namespace biritz
