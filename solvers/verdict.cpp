#include "solvers/verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/error.h"
#include "solvers/least_squares/least_squares.h"
#include "solvers/networks/test_set.h"
#include "solvers/random_walks.h"

namespace biritz {
namespace {

/// Past this relative error an answer is wrong, whatever the tolerance.
constexpr double kLargestError = 0.05;
/// Well below what Adam reaches, and cheap for least squares.
constexpr double kReferenceTolerance = 1e-4;
constexpr double kReferenceSeconds = 30;

std::optional<ErrorEstimate> compare_with_least_squares(Problem problem, SolveOptions options,
                                                        const Solution& solution, double bound) {
  problem.exact.reset();
  problem.solver = {.method = Method::least_squares,
                    .tolerance = std::min(kReferenceTolerance, bound / 10),
                    .max_seconds = kReferenceSeconds};
  options.resume_from = nullptr;
  options.on_checkpoint = nullptr;
  Result reference;
  try {
    reference = solve_least_squares(problem, options);
  } catch (const InputError&) {
    return std::nullopt;  // Past its limits, which must not cost the trained network.
  }
  if (!reference.solution || !reference.estimated_error) return std::nullopt;
  const TestSet points(problem);
  const std::optional<double> squared =
      squared_relative_error(points.values_of(solution, options.threads),
                             points.values_of(*reference.solution, options.threads));
  if (!squared) return std::nullopt;
  return ErrorEstimate{std::sqrt(*squared), *reference.estimated_error};
}

bool has_reentrant_corner(const Domain& domain) {
  for (const Loop& loop : domain.outline()) {
    for (std::size_t i = 0; i < loop.size(); ++i) {
      const Vec2 incoming = loop[i].normal(1);
      if (cross(incoming, loop[(i + 1) % loop.size()].normal(0)) < -1e-9) return true;
    }
  }
  return domain.dimension() > 2 && std::ranges::any_of(domain.holes(), [](const Hole& hole) {
           return std::holds_alternative<Box>(hole.shape);
         });
}

std::string likely_cause(const Problem& problem, Method method) {
  const bool is_split = problem.equation.kind == EquationKind::biharmonic &&
                        (method == Method::cdnn || method == Method::fcdnn);
  if (!has_reentrant_corner(problem.domain)) return "More steps or wider networks may help";
  return is_split ? "The domain has a re-entrant corner, where the split into two Poisson problems "
                    "finds another solution than the one of finite energy"
                  : "The domain has a re-entrant corner, whose singularity a smooth network "
                    "learns slowly";
}

/// Why the answer cannot pass as right, or nothing if it can.
std::optional<std::string> objection(const Problem& problem, Method method,
                                     std::optional<double> rel,
                                     std::optional<ErrorEstimate> estimate, double bound) {
  const bool has_reference = problem.dimension() <= kLeastSquaresDimensions;
  const bool trusted = estimate && estimate->of_reference <= estimate->difference;
  const double error = std::max(std::sqrt(rel.value_or(0)), trusted ? estimate->difference : 0);
  if (!(error <= bound)) {
    return fmt::format("the relative error is about {:.2g}, which is over {:g}. {}{}", error, bound,
                       likely_cause(problem, method),
                       has_reference ? ". The method least_squares is far more accurate" : "");
  }
  if (rel) return std::nullopt;
  if (estimate && estimate->total() > bound) {
    return fmt::format("the relative error may be as large as {:.2g}, which is over {:g}",
                       estimate->total(), bound);
  }
  if (!estimate) {
    return "the error could not be estimated, so nothing shows that this answer is right";
  }
  return std::nullopt;
}

}  // namespace

void judge_network(const Problem& problem, Method method, const SolveOptions& options,
                   Result& result) {
  const double bound = std::min(problem.solver.tolerance.value_or(kLargestError), kLargestError);
  const std::optional<ErrorEstimate> estimate =
      problem.dimension() <= kLeastSquaresDimensions
          ? compare_with_least_squares(problem, options, *result.solution, bound)
          : compare_with_random_walks(problem, *result.solution, bound / 5);
  if (estimate) result.estimated_error = estimate->total();
  if (result.outcome != Outcome::converged) return;
  if (const auto reason = objection(problem, method, result.rel, estimate, bound)) {
    result.outcome = Outcome::not_converged;
    result.reason = *reason;
  }
}

}  // namespace biritz
