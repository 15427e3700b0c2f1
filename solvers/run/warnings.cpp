#include "solvers/run/warnings.h"

#include <fmt/format.h>

#include <algorithm>

#include "solvers/formula/spelling.h"
#include "solvers/fundamental/analyses/mode_warnings.h"
#include "solvers/fundamental/cases/case_solutions.h"
#include "solvers/fundamental/poisson/poisson.h"
#include "solvers/fundamental/results/theory_limits.h"

namespace biritz {

std::vector<Warning> merge_warnings(const std::vector<CaseWarnings>& cases) {
  std::vector<Warning> merged;
  for (auto last = cases.rbegin(); last != cases.rend(); ++last) {
    for (Warning warning : last->second) {
      if (std::ranges::count(merged, warning.name, &Warning::name) > 0) continue;
      std::vector<std::string> others;
      bool is_general = true;
      for (const auto& [name, own] : cases) {
        const auto same = std::ranges::find(own, warning.name, &Warning::name);
        is_general = is_general && same != own.end() && same->message == warning.message;
        if (same != own.end() && name != last->first) others.push_back(name);
      }
      if (!is_general) {
        warning.message = fmt::format("under {}, {}", last->first, warning.message);
        if (!others.empty()) warning.message += ". So too under " + in_words(others);
      }
      merged.push_back(warning);
    }
  }
  return merged;
}

std::vector<Warning> warnings_about(const Problem& problem, const Solution& solution, int threads) {
  if (problem.has_cases()) {
    std::vector<CaseWarnings> cases;
    for (const SolvedCase& each : cases_of(solution)) {
      cases.emplace_back(each.problem->equation.plate.case_name,
                         warnings_about(*each.problem, *each.solution, threads));
    }
    return merge_warnings(cases);
  }
  std::vector<Warning> warnings;
  if (problem.analysis) {
    warnings = mode_warnings(problem, solution);
  } else if (problem.is_plate()) {
    warnings = passed_theory_limits(problem, solution, threads);
  } else {
    warnings = fundamental::resonance_warnings(solution);
  }
  const Plate& plate = problem.equation.plate;
  if (plate.thickness && !plate.section_modulus && !problem.analysis) {
    warnings.push_back(
        {"no_section", "",
         R"(this beam gets no stress, as "thickness" alone is no section. Give its "width" or its "section_modulus")"});
  }
  for (const std::string& doubt : problem.doubts) {
    warnings.push_back({"two_readings", "the problem has two readings", doubt});
  }
  return warnings;
}

}  // namespace biritz
