#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "apps/library/output/report_section.h"
#include "solvers/fields/field_evaluator.h"
#include "solvers/fundamental/cases/envelope.h"
#include "solvers/run/warnings.h"
#include "solvers/solve.h"

namespace biritz::app {

/// A result, with all that is said about it.
struct Report {
  const Problem* problem;
  Result result;
  Columns probes;  ///< One value for each of the problem's probes. Empty after divergence.
  std::optional<PlateSummary> plate;
  std::vector<Warning> warnings;
  std::string folder;  ///< Of the files of `solve`.
  /// Where the problem has load cases, these two stand in for `probes` and `plate`.
  std::vector<Report> cases;
  std::optional<Envelope> envelope;
};

/// Fills in the probes, the warnings and the extremes, in that order.
void complete(Report& report, int threads);
Report make_report(const Problem& problem, Result result, int threads);

/// The contents of result.json.
nlohmann::ordered_json to_json(const Report& report);

/// Indented, with a final newline.
std::string json_text(const nlohmann::ordered_json& value);

/// How the run ended, its errors and its warnings.
std::vector<std::string> verdict_lines(const Report& report);
/// All else that is said of the result.
Sections sections_of(const Report& report);
/// Both, as `solve` prints them.
std::string summary(const Report& report);

/// As a line of text, without its newline.
std::string warning_line(const Warning& warning);

/// Such as "cpu, 2 threads".
std::string describe_hardware(const Result& result);

constexpr const char* kHistoryHeader = "step,seconds,loss,rel\n";
/// The rows of history.csv, each after `prefix`.
std::string history_rows(const Result& result, const std::string& prefix = {});

}  // namespace biritz::app
