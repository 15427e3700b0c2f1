#include "solvers/estimate/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/evaluator.h"
#include "solvers/fields/field_evaluator.h"
#include "solvers/formula/spelling.h"
#include "solvers/neural/test_set.h"

namespace biritz {
namespace {

/// Over all the fields that have a reference, together.
std::optional<double> rel_to_references(const Problem& problem, const Solution& solution,
                                        int threads) {
  std::vector<double> actual;
  std::vector<double> expected;
  for (Reference reference : problem.references) {
    if (reference.formula) {
      reference.points = test_points(problem);
      reference.values =
          Evaluator({*reference.formula}, problem.input_count())(reference.points, threads);
    }
    const FieldEvaluator evaluate(problem, solution, {problem.pde.fields[reference.field].name});
    std::ranges::copy(evaluate(reference.points, threads).front().values,
                      std::back_inserter(actual));
    std::ranges::copy(reference.values, std::back_inserter(expected));
  }
  return squared_relative_error(actual, expected);
}

}  // namespace

void compare_answer(const Problem& problem, int threads, Result& result) {
  if (!result.solution || result.solution->early_end()) return;
  if (!problem.references.empty())
    result.rel = rel_to_references(problem, *result.solution, threads);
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
