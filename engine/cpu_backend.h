#pragma once

#include <memory>

#include "engine/backend.h"
#include "engine/plan.h"

namespace biritz {

std::unique_ptr<Backend> make_cpu_backend(const Plan& plan, const TrainingOptions& options);

}  // namespace biritz
