#include "solvers/approach.h"

#include "engine/network.h"
#include "solvers/fundamental/least_squares.h"
#include "solvers/neural/energy/checkpoint.h"

namespace biritz {
namespace {

/// Whether the file has a setting that means nothing to Gauss-Newton.
bool is_written_for_adam(const SolverSettings& s) {
  return s.learning_rate || s.learning_rate_decay || s.warmup || s.sampling || s.averaging ||
         s.beta1 || s.beta2 || s.epsilon || s.penalty || s.penalty_factors || s.value_weight ||
         s.laplacian_weight || s.precision == Precision::mixed || s.precision == Precision::fp32;
}

/// Past this, a Gauss-Newton step on enough points takes too long.
bool has_large_network(const Problem& problem) {
  constexpr std::size_t kMostParameters = 30000;
  const std::optional<std::vector<int>> widths = problem.solver.widths.of(Method::fcdnn);
  return widths &&
         Network(problem.dimension(), *widths).shape().parameter_count() > kMostParameters;
}

}  // namespace

Approach choose_approach(const Problem& problem, const Archive* checkpoint) {
  const SolverSettings& settings = problem.solver;
  if (settings.method != Method::automatic) {
    return {settings.method, settings.optimizer.value_or(Optimizer::adam)};
  }
  if (settings.optimizer == Optimizer::gauss_newton)
    return {Method::fcdnn, Optimizer::gauss_newton};
  if (least_squares_applies(problem)) return {Method::least_squares};

  const bool by_adam = settings.optimizer || is_written_for_adam(settings) ||
                       has_large_network(problem) ||
                       (checkpoint != nullptr && is_adam_state(*checkpoint));
  if (!by_adam) return {Method::fcdnn, Optimizer::gauss_newton};
  return {problem.has_condition({Trace::value, Trace::slope}) ? Method::fdrm : Method::fcdnn};
}

}  // namespace biritz
