#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "engine/newton/linear_system.h"

namespace biritz::testing {

constexpr std::uint64_t kPointSeed = 7;

/// Two nets solved for together, a third that is only read, and two residuals on the same points.
struct JointProblem {
  explicit JointProblem(int interior_points) {
    const Network u(2, {3, 6}, {1, 2, 3});
    const Network w(2, {5, 5});
    const Network source(2, {4});
    const PointSet inside(interior_points, {uniform(0), uniform(1)}, coordinate(0) > 0.1);
    const PointSet edge(9, {uniform(0) > 0.5, uniform(1)});
    const Loss loss =
        mean(square(laplacian(u) + value(w)) + square(laplacian(w) - stop_gradient(value(source))),
             inside) +
        10.0 * mean(square(value(u) - coordinate(1)) + square(gradient(u)[0]), edge);
    plan = newton::plan_residuals(loss, {u, w, source}).front();
    parameters = initial_weights({u, w, source}, 1).parameters;
  }

  /// The parameters after three damped steps, each on other points.
  [[nodiscard]] std::vector<double> steps_on(const newton::NewtonBackend& backend,
                                             const Ranks& ranks = {}) const {
    newton::LinearSystem system(plan, backend, kPointSeed, ranks);
    std::vector<double> moved = parameters;
    for (const int step : {4, 5, 6}) {
      system.draw(step);
      const std::vector<double> residuals = system.residuals_at(moved);
      system.linearize_at(moved);
      EXPECT_TRUE(system.factorize(0.1));
      const std::vector<double> change = system.solve(residuals);
      for (std::size_t i = 0; i < change.size(); ++i) moved[i] -= change[i];
    }
    return moved;
  }

  newton::ResidualPlan plan;
  std::vector<double> parameters;
};

}  // namespace biritz::testing
