#pragma once

#include <string>
#include <vector>

#include "engine/plan/backend.h"
#include "solvers/neural/energy/adam_settings.h"
#include "solvers/solution.h"

namespace biritz {

/// `mean_parameters` is empty until the first of `Recipe::averaged_steps`. `resumed` is the
/// checkpoint that the run went on from, or null.
Archive archive_adam_state(const TrainingState& state, const std::vector<double>& mean_parameters,
                           const std::string& design, const Archive* resumed);

/// A run keeps the defaults that it began with, as a late jump in the rate would cost accuracy.
/// This states those of the checkpoint's release, where they differ from today's.
AdamSettings with_defaults_of(const Archive* resumed, AdamSettings settings);

/// The CUDA design that made the state. Empty for the CPU, and in files of release 0.2.
std::string read_design(const Archive& archive);

// These two throw InputError if the archive is not such a state.
TrainingState read_training_state(const Archive& archive);
std::vector<double> read_mean_parameters(const Archive& archive);

}  // namespace biritz
