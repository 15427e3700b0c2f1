#pragma once

#include <ostream>

#include "engine/checks/gradient_check.h"

namespace biritz::checks {

/// Names a case in GoogleTest's output.
void PrintTo(const GradientCase& test, std::ostream* out);

}  // namespace biritz::checks

namespace biritz::testing {

using checks::CaseShape;
using checks::checking_options;
using checks::coupled_objective;
using checks::direct_objective;
using checks::FiniteDifferences;
using checks::gradient_cases;
using checks::GradientCase;
using checks::Objective;
using checks::objective_named;
using checks::relative_error;
using checks::residual_cases;
using checks::state_after;
using checks::tolerance_of;

}  // namespace biritz::testing
