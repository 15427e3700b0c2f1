#pragma once

#include <vector>

#include "solvers/neural/pinn/training/fit.h"
#include "solvers/run/result.h"

// What the solver chooses, in words.
namespace biritz::pinn {

/// Before training.
Choices first_choices(const Problem& problem);
Choices choices_made(const Problem& problem, const std::vector<Fit>& fits);

}  // namespace biritz::pinn
