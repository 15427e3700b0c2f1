#include "apps/library/output/case_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "apps/library/output/plate_report.h"
#include "apps/library/output/text_table.h"
#include "solvers/fundamental/cases/case_solutions.h"
#include "solvers/problem/describe.h"

namespace biritz::app {
namespace {

const std::string& name_of_case(const Report& report) {
  return report.problem->equation.plate.case_name;
}

/// With the design value in a sign that is unbounded.
double greatest_size(const PlateSummary& plate,
                     std::initializer_list<std::string_view> quantities) {
  double greatest = 0;
  for (const QuantityRange& range : plate.ranges) {
    if (std::ranges::count(quantities, range.quantity) == 0) continue;
    for (const std::optional<Extreme>& extreme : range.finite_extremes())
      greatest = std::max(greatest, extreme ? std::abs(extreme->value) : 0);
  }
  return greatest;
}

Section cases_section(const Report& report) {
  const std::vector<LoadCase>& cases = report.problem->equation.plate.cases;
  std::vector<TextRow> rows{
      {"case", "estimated error", "total load", "total reaction", "largest u"}};
  std::vector<std::string> notes;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const PlateSummary& plate = *report.cases[i].plate;
    const std::optional<double> error = report.cases[i].result.estimated_error;
    rows.push_back({cases[i].name, error ? fmt::format("{:.1e}", *error) : "not known",
                    number_text(plate.total_load), number_text(plate.total_reaction),
                    number_text(greatest_size(plate, {"u"}))});
    if (cases[i].is_combination())
      notes.push_back(cases[i].name + " = " + factors_in_words(cases[i], cases));
  }
  if (report.problem->has_support_data())
    notes.emplace_back("The settlements and the edge data act once in each, with no factor.");
  return {"Load cases", rows, notes};
}

}  // namespace

std::vector<Report> bare_case_reports(const Report& report) {
  std::vector<Report> cases;
  for (const SolvedCase& each : cases_of(*report.result.solution))
    cases.push_back({each.problem, result_of_case(report.result, static_cast<int>(cases.size()))});
  return cases;
}

void add_cases(std::vector<Report> cases, Report& report, int threads) {
  std::vector<const Solution*> solutions;
  std::vector<CaseWarnings> warnings;
  for (const Report& each : cases) {
    solutions.push_back(each.result.solution.get());
    warnings.emplace_back(name_of_case(each), each.warnings);
  }
  report.warnings = merge_warnings(warnings);
  std::vector<PlateSummary> plates = summarize_plates(solutions, threads);
  std::vector<CaseSummary> named;
  named.reserve(cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i)
    named.push_back({name_of_case(cases[i]), &cases[i].plate.emplace(std::move(plates[i]))});
  report.envelope = envelope_of(named);
  report.cases = std::move(cases);
}

std::span<const Report> cases_in(const Report& whole) {
  return whole.cases.empty() ? std::span(&whole, 1) : std::span(whole.cases);
}

const Report& leading_case(const Report& report) {
  const std::span<const Report> cases = cases_in(report);
  return *std::ranges::max_element(cases, {}, [](const Report& each) {
    return greatest_size(*each.plate, {"mx", "my", "mxy"});
  });
}

void add_cases_json(const Report& report, nlohmann::ordered_json& json) {
  const std::vector<LoadCase>& cases = report.problem->equation.plate.cases;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const nlohmann::ordered_json whole = to_json(report.cases[i]);
    nlohmann::ordered_json& own = json["cases"][cases[i].name];
    for (const auto& [index, factor] : cases[i].factors) own["factors"][cases[index].name] = factor;
    for (const char* key : {"converged", "estimated_error", "warnings", "probes"})
      own[key] = whole[key];
    own.update(to_json(*report.cases[i].plate));
  }
  json["envelope"] = extremes_json(report.envelope->ranges);
  nlohmann::ordered_json& reactions = json["reaction_envelope"] = nlohmann::ordered_json::array();
  for (const auto& [name, min, max] : report.envelope->reactions)
    reactions.push_back({{"name", name}, {"min", extreme_json(min)}, {"max", extreme_json(max)}});
}

Sections envelope_sections(const Report& report) {
  std::vector<TextRow> reactions{{"reaction", "min", "case", "max", "case"}};
  for (const auto& [name, min, max] : report.envelope->reactions) {
    reactions.push_back(
        {name, number_text(min.value), min.load_case, number_text(max.value), max.load_case});
  }
  Sections sections{cases_section(report),
                    {.title = "Over all cases and combinations", .kind = Section::Kind::chapter}};
  std::ranges::move(extremes_sections(report.envelope->ranges, report.problem->domain.size()),
                    std::back_inserter(sections));
  sections.push_back({"Reactions", reactions});
  return sections;
}

}  // namespace biritz::app
