#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solvers/estimate/linearized/assessment.h"
#include "solvers/neural/pinn/training/fit.h"
#include "solvers/run/result.h"

namespace biritz::pinn {

/// Fills in the solution, the trained constants, the losses, the choices and the estimated error.
void give_answer(const Problem& problem, const std::vector<Fit>& fits,
                 const std::optional<Assessment>& assessment, Result& result);

/// The name of the term with the largest weighted loss in the last window.
std::string largest_term(const Problem& problem, const std::vector<Fit>& fits);

}  // namespace biritz::pinn
