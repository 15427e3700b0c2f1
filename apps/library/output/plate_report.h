#pragma once

#include <nlohmann/json_fwd.hpp>

#include "apps/library/output/report_section.h"
#include "solvers/fundamental/results/summary.h"

namespace biritz::app {

nlohmann::ordered_json extreme_json(const std::optional<Extreme>& extreme);
nlohmann::ordered_json extremes_json(const std::vector<QuantityRange>& ranges);
/// The keys that a plate adds to result.json.
nlohmann::ordered_json to_json(const PlateSummary& plate);

/// With the places where there are none, and the design values.
Sections extremes_sections(const std::vector<QuantityRange>& ranges, double domain_size);
/// Those, the reactions with their balance, and the cuts.
Sections plate_sections(const PlateSummary& plate, double domain_size);

}  // namespace biritz::app
