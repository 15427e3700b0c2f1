#pragma once

#include <optional>
#include <string>

#include "engine/linalg/qr.h"
#include "solvers/run/run.h"

// What a refinement leaves in its result.
namespace biritz::fundamental {

/// Why the tolerance was not met.
std::string shortfall(std::optional<double> estimate, double tolerance,
                      const std::string& obstacle);

/// For a result that has the `shortfall` of this stop as its reason.
void note_stop(const Stopped& stopped, Result& result);

void note_device(const FitPlace& place, Result& result);

}  // namespace biritz::fundamental
