#pragma once

#include <vector>

#include "apps/library/output/figures.h"

namespace biritz::app {

/// The pictures of a typed equation's solution, the chief one first. They refer to the report.
std::vector<Figure> field_figures(const Report& report);

}  // namespace biritz::app
