#pragma once

#include <cstdint>
#include <memory>

#include "engine/cuda/designs/design.h"
#include "engine/cuda/runtime.h"
#include "engine/plan/backend.h"
#include "engine/plan/plan.h"

namespace biritz::cuda {

/// Makes no start-up check.
std::unique_ptr<Backend> make_backend_on(const std::shared_ptr<Runtime>& runtime, const Plan& plan,
                                         const Design& design, const TrainingOptions& options);
/// With the first of `allowed_designs`.
std::unique_ptr<Backend> make_backend_on(const std::shared_ptr<Runtime>& runtime, const Plan& plan,
                                         const TrainingOptions& options);

Plan with_fewer_points(Plan plan, std::int64_t most_points);

}  // namespace biritz::cuda
