#pragma once

#include <string>
#include <vector>

#include "apps/library/output/figures.h"

namespace biritz::app {

/// One page with the problem, the result and the pictures. It has no script, and refers to no other
/// file.
std::string html_report(const Report& report, const std::vector<Picture>& pictures);

}  // namespace biritz::app
