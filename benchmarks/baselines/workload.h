#pragma once

#include <filesystem>

#include "engine/network.h"
#include "engine/plan/backend.h"
#include "solvers/neural/energy/ritz_problem.h"

namespace biritz {

/// Writes what a baseline needs to repeat the first step of a run: workload.json, and the arrays
/// that it names as {"file", "shape"}, each a file of row-major doubles.
///
/// "energy" is "poisson", "coupled" or "direct". "networks" holds u, and then w if there is one.
/// "interior" and "boundary" hold the points that the engine draws, and arrays of data there, with
/// ρ and γ already multiplied in. An array NAME_penalty asks for NAME_penalty·(actual − NAME)².
void write_workload(const std::filesystem::path& folder, const RitzProblem& problem,
                    const Weights& weights, const TrainingOptions& training);

}  // namespace biritz
