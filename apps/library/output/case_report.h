#pragma once

#include <span>

#include "apps/library/output/report.h"

namespace biritz::app {

/// One for each case and combination of a solved problem, with only its problem and its result.
std::vector<Report> bare_case_reports(const Report& report);
/// Gives them their extremes, and the report all of them, their envelope and their warnings.
void add_cases(std::vector<Report> cases, Report& report, int threads);

/// The case with the greatest moment, which the pictures show. Without cases, the report itself.
const Report& leading_case(const Report& report);

/// The report itself if it has no cases.
std::span<const Report> cases_in(const Report& whole);

void add_cases_json(const Report& report, nlohmann::ordered_json& json);
/// A table of the cases, and then the extremes and the reactions over them all.
Sections envelope_sections(const Report& report);

}  // namespace biritz::app
