#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "apps/library/output/figures.h"

// What is said and drawn of an analysis that has left a solution.
namespace biritz::app {

/// The `modes` of result.json.
nlohmann::ordered_json modes_json(const Report& report);

Section modes_section(const Report& report);

/// A few modes on each: solution.png, and then such as modes-7-12.png.
std::vector<Figure> mode_figures(const Report& report);

}  // namespace biritz::app
