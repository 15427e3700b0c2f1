#pragma once

#include <vector>

#include "apps/library/output/figures.h"

namespace biritz::app {

/// The pictures that show all load cases together: the forces along each cut, and the envelopes of
/// a beam with cases. They refer to the report.
std::vector<Figure> case_figures(const Report& whole);

/// For the HTML report alone: the domain, and the loads of each case that is not just an even load.
std::vector<Figure> problem_figures(const Report& whole);

}  // namespace biritz::app
