#include "solvers/neural/boundary_data.h"

namespace biritz {

BoundaryData boundary_data(const Problem& problem, const BoundarySampler& sampler) {
  using enum Trace;
  using Condition = const BoundaryCondition&;
  const auto everywhere = [&](const std::function<Expr(Condition)>& datum) {
    return by_condition(problem, sampler.part, datum);
  };
  const auto slope_where = [&](bool value_is_fixed) {
    return everywhere([&](Condition c) {
      return c.gives(value) == value_is_fixed ? with_normal(c.datum(slope), sampler.normal) : 0.0;
    });
  };
  return {.fixes_value = everywhere([](Condition c) { return c.gives(value); }),
          .value = boundary_laplacian(problem, sampler.part, 0),
          .fixes_laplacian = everywhere([](Condition c) { return c.gives(laplacian); }),
          .laplacian = boundary_laplacian(problem, sampler.part, 1),
          .fixes_slope = everywhere([](Condition c) { return c.gives(value) && c.gives(slope); }),
          .slope = slope_where(true),
          .coefficient = everywhere([](Condition c) { return c.spring(slope); }),
          .flux = slope_where(false)};
}

Expr boundary_laplacian(const Problem& problem, const Expr& part, int power) {
  return by_condition(problem, part,
                      [&](const BoundaryCondition& c) { return c.datum(laplacian_trace(power)); });
}

}  // namespace biritz
