#include "solvers/run/warnings.h"

#include "solvers/fundamental/analyses/mode_warnings.h"
#include "solvers/fundamental/poisson/poisson.h"
#include "solvers/fundamental/results/theory_limits.h"

namespace biritz {

std::vector<Warning> warnings_about(const Problem& problem, const Solution& solution, int threads) {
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
