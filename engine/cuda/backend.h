#pragma once

#include <cstdint>
#include <limits>
#include <memory>

#include "engine/backend.h"
#include "engine/cuda/runtime.h"
#include "engine/plan.h"

namespace biritz::cuda {

/// With `most_points`, each term takes only its first points, but through the kernels that all of
/// them would get.
std::unique_ptr<Backend> make_backend_on(
    const std::shared_ptr<Runtime>& runtime, const Plan& plan, const TrainingOptions& options,
    std::int64_t most_points = std::numeric_limits<std::int64_t>::max());

Plan with_fewer_points(Plan plan, std::int64_t most_points);

}  // namespace biritz::cuda
