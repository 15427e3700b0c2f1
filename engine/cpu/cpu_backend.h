#pragma once

#include <memory>

#include "engine/plan/backend.h"
#include "engine/plan/plan.h"

namespace biritz {

std::unique_ptr<Backend> make_cpu_backend(const Plan& plan, const TrainingOptions& options);

/// Roughly the memory that it takes, which does not depend on the number of points.
double cpu_backend_bytes(const Plan& plan, const TrainingOptions& options);

}  // namespace biritz
