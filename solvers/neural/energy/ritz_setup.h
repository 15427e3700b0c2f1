#pragma once

#include <memory>

#include "engine/trainer.h"
#include "solvers/neural/energy/paper_methods.h"
#include "solvers/neural/energy/recipe.h"
#include "solvers/neural/energy/ritz_problem.h"
#include "solvers/solve.h"

namespace biritz {

/// A problem made ready for one of the paper's methods.
struct RitzSetup {
  /// Throws InputError if memory would not suffice, or the precision does not suit the device.
  RitzSetup(const Problem& problem, NetworkMethod method, const SolveOptions& options);

  [[nodiscard]] Loss loss() const { return solver->loss(scaled); }
  [[nodiscard]] Weights initial() const {
    return initial_weights(solver->networks(), training.seed);
  }
  [[nodiscard]] Trainer make_trainer() const { return {loss(), initial(), training}; }

  Recipe recipe;
  std::unique_ptr<RitzSolver> solver;
  Scaling scaling;
  RitzProblem scaled;
  TrainingOptions training;
};

}  // namespace biritz
