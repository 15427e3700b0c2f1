#include "solvers/estimate/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/error.h"
#include "engine/evaluator.h"
#include "engine/linalg/matrix.h"
#include "solvers/estimate/walks/chain_error.h"
#include "solvers/estimate/walks/unmet_data.h"
#include "solvers/fundamental/least_squares.h"
#include "solvers/geometry/sampler.h"
#include "solvers/neural/network_solution.h"
#include "solvers/neural/test_set.h"
#include "solvers/solve.h"

namespace biritz {
namespace {

/// Well below what Adam reaches, and cheap for least squares.
constexpr double kReferenceTolerance = 1e-4;
constexpr double kReferenceSeconds = 30;
/// Adam's result is judged only once, and a Ritz energy leaves large residuals, hence much noise.
constexpr double kWalkEffort = 4;

bool is_split(const Problem& problem, NetworkMethod method) {
  return problem.equation.order > 1 && method.is_coupled;
}

/// Solves the problem again with other settings, and measures the distance between the answers.
std::optional<ErrorEstimate> compare_with(const SolverSettings& settings, Problem problem, Run& run,
                                          const Solution& solution) {
  problem.exact.reset();
  problem.references.clear();
  problem.solver = settings;
  Result reference;
  try {
    reference = solve_within(run, problem);
  } catch (const InputError&) {
    return std::nullopt;  // Past its limits, which must not cost the trained network.
  }
  if (!reference.solution || !reference.estimated_error) return std::nullopt;
  const TestSet points(problem);
  const std::optional<double> squared =
      squared_relative_error(points.values_of(solution, run.threads()),
                             points.values_of(*reference.solution, run.threads()));
  if (!squared) return std::nullopt;
  return ErrorEstimate{std::sqrt(*squared), *reference.estimated_error};
}

/// Each further digit costs far more than the last, so it asks for no more than it needs.
std::optional<ErrorEstimate> compare_with_gauss_newton(const Problem& problem, Run& run,
                                                       const Solution& solution) {
  std::optional<ErrorEstimate> estimate;
  for (const double tolerance : {1e-2, 1e-3, 1e-4}) {
    const std::optional<ErrorEstimate> finer = compare_with(
        {.optimizer = "gauss_newton", .tolerance = tolerance, .max_seconds = kReferenceSeconds},
        problem, run, solution);
    if (!finer) break;
    estimate = finer;
    if (finer->of_reference > tolerance || finer->of_reference < finer->difference / 2) break;
  }
  return estimate;
}

/// The inner angles of the corners, as fractions of a half turn. Right angles may be left out.
std::vector<double> corner_angles(const Domain& domain) {
  std::vector<double> angles;
  for (const Loop& loop : domain.outline()) {
    for (std::size_t i = 0; i < loop.size(); ++i) {
      angles.push_back(1 - turn_between(loop[i], loop[(i + 1) % loop.size()]) / std::numbers::pi);
    }
  }
  const auto is_box = [](const Hole& hole) { return std::holds_alternative<Box>(hole.shape); };
  if (std::ranges::any_of(domain.holes(), is_box)) angles.push_back(1.5);
  return angles;
}

/// At a corner of angle ω, a Poisson problem has solutions that grow as r^(π/ω). Unless that power
/// is whole, they have square-integrable derivatives of this order only if it is above order − 1.
bool has_singular_corner(const Domain& domain, int order) {
  constexpr double kRounding = 1e-9;
  return std::ranges::any_of(corner_angles(domain), [&](double angle) {
    const double power = 1 / angle;
    return power < order - 1 && std::abs(power - std::round(power)) > kRounding;
  });
}

/// Clamped edges rule the other solution out, but a smooth network stays near it with small
/// residuals, and the walks then rate its error several times too low.
bool split_may_mislead(const Problem& problem) {
  return has_singular_corner(problem.domain, problem.equation.order);
}

std::string doubt_about_split(const Problem& problem) {
  return fmt::format(
      "The domain has {} corner, where the split into Poisson problems can find another solution "
      "than the one of finite energy",
      has_singular_corner(problem.domain, 2) ? "a re-entrant" : "a wide");
}

std::string likely_cause(const Problem& problem, NetworkMethod method) {
  if (is_split(problem, method) && split_may_mislead(problem) &&
      problem.has_condition({Trace::laplacian})) {
    return doubt_about_split(problem);
  }
  if (!has_singular_corner(problem.domain, 2)) return "More steps or wider networks may help";
  return "The domain has a re-entrant corner, whose singularity a smooth network learns slowly";
}

/// By the means that rest on the split, and so cannot tell whether it misleads.
std::optional<ErrorEstimate> estimate_by_split(const Problem& problem, Run& run,
                                               const Result& result) {
  if (result.estimated_error) return ErrorEstimate{.difference = *result.estimated_error};
  const auto& trained = dynamic_cast<const NetworkSolution&>(*result.solution);
  if (std::ssize(trained.weights().networks) < problem.equation.order) {
    return compare_with_gauss_newton(problem, run, trained);
  }
  return estimate_chain_error(problem, trained.scaling(), trained.weights(), result.threads,
                              kWalkEffort);
}

double rms_of(const Solution& solution, const Domain& domain) {
  constexpr int kPoints = 256;
  const Sampler sampler = interior_sampler(domain);
  const std::vector<double> points = sample(sampler.points(kPoints), sampler.position, 0);
  return norm_of(solution.evaluate(points, {}, 1).value) / std::sqrt(kPoints);
}

/// Whether an error that is otherwise estimated so would pass the bound for the unmet data's sake.
bool stands_in_the_way(const UnmetData& unmet, double estimate, double bound) {
  return unmet.error > (estimate <= bound ? bound - estimate : bound);
}

/// Why the answer cannot pass as right, or nothing if it can.
std::optional<std::string> objection(const Problem& problem, NetworkMethod method,
                                     std::optional<double> rel,
                                     std::optional<ErrorEstimate> estimate, double bound) {
  const bool has_reference = least_squares().why_not(problem).empty();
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

double error_bound(const Problem& problem) {
  return std::min(problem.solver.tolerance.value_or(kLargestError), kLargestError);
}

void judge_by_true_error(const Problem& problem, NetworkMethod method, Result& result) {
  if (result.outcome != Outcome::converged) return;
  std::optional<ErrorEstimate> estimate;
  if (result.estimated_error) estimate = ErrorEstimate{.difference = *result.estimated_error};
  if (const auto reason = objection(problem, method, result.rel, estimate, error_bound(problem))) {
    result.outcome = Outcome::not_converged;
    result.reason = *reason;
  }
}

}  // namespace

void judge_network(const Problem& problem, NetworkMethod method, Run& run) {
  Result& result = run.result;
  if (!run.go_on_alone() || !result.solution || result.outcome == Outcome::interrupted) return;
  if (run.options().as_in_paper) return judge_by_true_error(problem, method, result);
  const double bound = error_bound(problem);
  UnmetData unmet = find_unmet_data(problem, rms_of(*result.solution, problem.domain));
  const bool needs_reference = !result.estimated_error || split_may_mislead(problem) ||
                               (result.outcome == Outcome::converged &&
                                stands_in_the_way(unmet, *result.estimated_error, bound));
  std::optional<ErrorEstimate> estimate;
  if (least_squares().why_not(problem).empty() && needs_reference) {
    estimate = compare_with({.method = "least_squares",
                             .tolerance = std::min(kReferenceTolerance, bound / 10),
                             .max_seconds = kReferenceSeconds},
                            problem, run, *result.solution);
    // That method places its own points on every feature.
    if (estimate && estimate->of_reference <= bound) unmet = {};
  }
  const bool is_in_doubt = !estimate && !result.rel && split_may_mislead(problem);
  if (!estimate) estimate = estimate_by_split(problem, run, result);
  if (estimate && std::isfinite(estimate->total()))
    result.estimated_error = estimate->total() + unmet.error;
  if (stands_in_the_way(unmet, estimate ? estimate->total() : 0, bound)) {
    result.reason = result.reason.empty()
                        ? unmet.cause
                        : fmt::format("{}. Besides, {}", result.reason, unmet.cause);
    if (result.outcome == Outcome::converged) result.outcome = Outcome::not_converged;
  }
  if (result.outcome != Outcome::converged) return;

  std::optional<std::string> reason = objection(problem, method, result.rel, estimate, bound);
  if (!reason && is_in_doubt) {
    reason = fmt::format(
        "nothing shows that this answer is right. {}. The estimated error is only that from the "
        "split's solution",
        doubt_about_split(problem));
  }
  if (!reason) return;
  result.outcome = Outcome::not_converged;
  result.reason = *reason;
}

}  // namespace biritz
