#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "solvers/estimate/linearized/assessment.h"
#include "solvers/neural/pinn/training/fit.h"

namespace biritz::pinn {

inline constexpr const char* kCheckpointKind = "pinn_checkpoint";

/// Windows that cover all the time, and how far they are from the solution.
struct JudgedFits {
  std::vector<Fit> fits;
  Assessment assessment;
};

/// The last sweep that brought the error or the loss well down.
struct Milestone {
  double error = 0;
  double loss = 0;
  std::int64_t step = 0;
  std::int64_t sweeps_since = 0;
};

/// All that a run needs to go on with the same bits.
struct RunState {
  std::int64_t step = 0;
  std::vector<Fit> fits;   ///< In the order of time, as far as the run has come.
  std::size_t turn = 0;    ///< The fit in training, or their count at the end of a sweep.
  double next_length = 0;  ///< Of the next window to open.
  std::int64_t judged_step = 0;
  Milestone milestone;
  std::optional<JudgedFits> best;
};

Archive archive_run_state(const RunState& state);
/// Throws InputError if the archive is not such a state of this problem.
RunState read_run_state(const Pde& pde, const Archive& archive);

}  // namespace biritz::pinn
