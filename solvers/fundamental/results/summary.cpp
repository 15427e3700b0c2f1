#include "solvers/fundamental/results/summary.h"

#include "solvers/fundamental/fitted_solution.h"
#include "solvers/fundamental/results/balance.h"
#include "solvers/fundamental/results/extremes.h"

namespace biritz {

PlateSummary summarize_plate(const Problem& problem, const Solution& solution, int threads) {
  const ThreadScope scope(threads);
  const fundamental::ScaledProblem scaled(problem);
  const fundamental::Field& field =
      dynamic_cast<const fundamental::FittedSolution&>(solution).field();
  fundamental::Survey survey;
  fundamental::Balance balance;
  if (problem.dimension() == 1) {
    const fundamental::Beam beam(scaled);
    survey = survey_beam(beam);
    balance = beam_balance(scaled, beam, field);
  } else {
    const fundamental::Loads loads = sort_loads(scaled);
    const fundamental::Outline outline(scaled, loads);
    survey = survey_plate(scaled, loads, outline);
    balance = plate_balance(scaled, loads, outline, field);
  }
  return {find_ranges(scaled, solution, survey, threads), balance.load * scaled.unit_force(),
          balance.reaction * scaled.unit_force()};
}

}  // namespace biritz
