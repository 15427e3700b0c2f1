#include "solvers/fundamental/results/summary.h"

#include "solvers/fundamental/fitted_solution.h"
#include "solvers/fundamental/results/balance.h"
#include "solvers/fundamental/results/extremes.h"

namespace biritz {

PlateSummary summarize_plate(const Solution& solution, int threads) {
  const ThreadScope scope(threads);
  const fundamental::FittedSolution& fitted = fundamental::as_fitted(solution);
  const auto [load, reaction] = balance_of(fitted.prepared(), fitted.expansion());
  const double unit = fitted.prepared().scaled.unit_force();
  return {find_ranges(fitted, threads), load * unit, reaction * unit};
}

}  // namespace biritz
