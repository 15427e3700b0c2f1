#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "solvers/fundamental/results/summary.h"

namespace biritz::app {

/// The keys that a plate adds to result.json.
nlohmann::ordered_json to_json(const PlateSummary& plate);

/// The table of extremes, the places where there are none, and the balance of forces.
std::string summary(const PlateSummary& plate, double domain_size);

}  // namespace biritz::app
