#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "solvers/neural/energy/ritz_setup.h"

namespace biritz {

/// The same training step in another framework. Each is a program of its own, so that it runs with
/// its own BLAS, CUDA libraries and allocator settings, and none of them touches the engine.
///
/// Its one argument is a folder with a workload (see workload.h) and request.json: "task",
/// "device", "threads" and "seconds". It writes reply.json there: "version" and "variants". A
/// variant has a "name", and either a "failure", or "microseconds" for the task "time", or "loss"
/// and "gradient" in fp64 for the task "check".
struct Baseline {
  std::string name;
  std::vector<std::string> command;
};

// Empty in a build that benchmarks/compare has not set up.
std::optional<Baseline> libtorch_baseline();
std::optional<Baseline> jax_baseline();

/// Checks each of the baseline's variants against the engine, and throws if its loss or gradient
/// differs. Then times each for about `budget_seconds`. Returns the reply, with the largest
/// relative "difference" and, unless all variants failed, the "best" one's name and "microseconds".
nlohmann::ordered_json measure_baseline(const Baseline& baseline, const RitzSetup& setup,
                                        double budget_seconds);

}  // namespace biritz
