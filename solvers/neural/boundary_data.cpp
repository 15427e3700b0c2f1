#include "solvers/neural/boundary_data.h"

namespace biritz {

BoundaryData boundary_data(const Problem& problem, const BoundarySampler& sampler) {
  using enum ConditionType;
  using Condition = const BoundaryCondition&;
  const auto everywhere = [&](const std::function<Expr(Condition)>& datum) {
    return by_condition(problem, sampler.part, datum);
  };
  const auto slope_if = [&](Condition c, ConditionType type) {
    return c.type == type ? c.slope(sampler.normal) : 0.0;
  };
  return {
      .fixes_value =
          everywhere([](Condition c) { return c.type == neumann || c.type == robin ? 0.0 : 1.0; }),
      .value = everywhere([](Condition c) { return c.u; }),
      .fixes_laplacian = everywhere([](Condition c) { return c.type == navier ? 1.0 : 0.0; }),
      .laplacian = everywhere([](Condition c) { return c.laplacian; }),
      .fixes_slope = everywhere([](Condition c) { return c.type == clamped ? 1.0 : 0.0; }),
      .slope = everywhere([&](Condition c) { return slope_if(c, clamped); }),
      .coefficient = everywhere([](Condition c) { return c.coefficient; }),
      .flux =
          everywhere([&](Condition c) { return slope_if(c, neumann) + c.value(sampler.normal); }),
  };
}

Expr boundary_laplacian(const Problem& problem, const Expr& part, int power) {
  return by_condition(problem, part,
                      [&](const BoundaryCondition& c) { return c.laplacian_power(power); });
}

}  // namespace biritz
