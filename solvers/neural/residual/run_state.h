#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/gauss_newton.h"
#include "solvers/neural/residual/attempts.h"
#include "solvers/solution.h"

namespace biritz {

/// Weights whose error has been estimated.
struct Candidate {
  Attempt attempt;
  std::vector<double> parameters;
  double error = 0;
  double loss = 0;
};

/// All that a Gauss-Newton run needs to go on with the same bits. It holds the attempts themselves,
/// so a checkpoint does not depend on how they are chosen.
struct NewtonRunState {
  Attempt attempt;
  GaussNewtonState optimizer;
  std::vector<double> losses;      ///< Of this attempt's steps.
  double error_per_root_loss = 0;  ///< As the last estimate found it.
  std::int64_t last_estimate = 0;  ///< The step after which that was made.
  std::optional<Candidate> best;
};

inline constexpr const char* kNewtonCheckpointKind = "gauss_newton_checkpoint";

Archive archive_newton_state(const NewtonRunState& state);
/// Throws InputError if the archive is not such a state.
NewtonRunState read_newton_state(const Archive& archive);

}  // namespace biritz
