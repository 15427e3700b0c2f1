#pragma once

#include <vector>

#include "engine/backend.h"
#include "solvers/solution.h"
#include "solvers/solve.h"

namespace biritz {

/// What a run has to show for itself, beside the trainer's state.
struct RunRecord {
  double seconds = 0;
  int threads = 0;  ///< The bits of a CPU run depend on it.
  std::vector<HistoryRow> history;
  std::vector<double> mean_parameters;  ///< Empty until the first of `Recipe::averaged_steps`.
};

Archive write_checkpoint(const TrainingState& state, const RunRecord& record);

// These two throw InputError if the archive is not a checkpoint.
TrainingState read_training_state(const Archive& archive);
RunRecord read_run_record(const Archive& archive);

}  // namespace biritz
