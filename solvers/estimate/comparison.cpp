#include "solvers/estimate/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solvers/formula/spelling.h"
#include "solvers/neural/test_set.h"

namespace biritz {
namespace {

std::optional<double> rel_to_reference(Problem problem, const Solution& solution, int threads) {
  const Reference& reference = problem.references.front();
  if (!reference.formula) {
    return squared_relative_error(solution.evaluate(reference.points, {}, threads).value,
                                  reference.values);
  }
  problem.exact = reference.formula;
  return TestSet(problem).rel(solution, threads);
}

}  // namespace

void compare_answer(const Problem& problem, int threads, Result& result) {
  if (!result.solution) return;
  if (!problem.references.empty())
    result.rel = rel_to_reference(problem, *result.solution, threads);
  if (problem.taken_from_exact.empty()) return;
  if (const std::optional<std::string> reason = disagreement_with_exact(problem, result)) {
    result.outcome = Outcome::not_converged;
    result.reason = *reason;
  }
}

std::optional<std::string> disagreement_with_exact(const Problem& problem, const Result& result) {
  if (!problem.exact || result.outcome != Outcome::converged || !result.rel ||
      !result.estimated_error) {
    return std::nullopt;
  }
  const double error = std::sqrt(*result.rel);
  if (error < std::max(1e-4, 100 * *result.estimated_error)) return std::nullopt;
  const std::vector<std::string>& taken = problem.taken_from_exact;
  return fmt::format(
      R"(the answer meets the equation and the conditions, yet differs from "exact" by {:.2g}. That formula probably solves another problem{}. To compare with a formula, name it "reference" in place of "exact")",
      error, taken.empty() ? "" : ", and it has supplied " + in_words(taken, 4));
}

}  // namespace biritz
