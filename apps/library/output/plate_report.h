#pragma once

#include <nlohmann/json_fwd.hpp>

#include "apps/library/output/report_section.h"
#include "solvers/fundamental/results/summary.h"

namespace biritz::app {

/// The keys that a plate adds to result.json.
nlohmann::ordered_json to_json(const PlateSummary& plate);

/// The extremes, the places where there are none, and the reactions with their balance.
Sections plate_sections(const PlateSummary& plate, double domain_size);

}  // namespace biritz::app
