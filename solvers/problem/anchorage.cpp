#include "solvers/problem/anchorage.h"

#include <algorithm>

#include "engine/evaluator.h"
#include "solvers/geometry/sampler.h"

namespace biritz {

Anchorage anchorage_of(const Problem& problem) {
  constexpr int kSamples = 4096;
  if (problem.equation.order != 1) return Anchorage::firm;
  bool is_held = false;
  for (const BoundaryCondition& condition : problem.conditions) {
    const Expr coefficient = condition.spring(Trace::slope);
    is_held = is_held || condition.gives(Trace::value) || !coefficient.is_zero();
    std::vector<double> values{coefficient.constant().value_or(0)};
    if (!coefficient.constant()) {
      const Sampler sampler = boundary_sampler(problem.domain, condition.parts);
      values = sample(sampler.points(kSamples), {coefficient}, 0);
    }
    if (has_negative(values)) return Anchorage::indefinite;
  }
  return is_held ? Anchorage::firm : Anchorage::floating;
}

bool has_negative(std::span<const double> values) {
  const auto [least, most] = std::ranges::minmax(values);
  return least < -1e-12 * most;
}

}  // namespace biritz
