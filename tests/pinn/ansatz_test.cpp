#include <gmock/gmock.h>

#include <cmath>

#include "engine/evaluator.h"
#include "engine/graph/calculus.h"
#include "solvers/geometry/cubature.h"
#include "solvers/neural/pinn/ansatz/lifting.h"
#include "solvers/neural/pinn/training/layouts.h"
#include "tests/pinn/problems.h"

namespace biritz::pinn {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using testing::kDisc;
using testing::kInterval;
using ::testing::Pointwise;
using testing::problem_with;

Window random_window(const Problem& problem, const Layout& layout) {
  const Span span = whole_span(problem.pde);
  const std::size_t unknowns = problem.pde.fields.size() + problem.pde.parameters.size();
  return {span, span, layout, std::vector<Scale>(unknowns, {3, 20}),
          initial_weights(networks_of(problem.pde, layout), 1).parameters};
}

/// The first field, or its derivative.
std::vector<double> values_at(const Problem& problem, const Window& window, const Point& points,
                              const Derivative& which = {}) {
  const TimeWindow answer = express(problem, window);
  return Evaluator({derivative(answer.ansatz.fields[0], which)}, problem.input_count(),
                   answer.weights)(points);
}

Problem heat_with(const char* initial, const char* boundary) {
  return problem_with(kInterval, R"("time": [1, 3], "equation": "u_t = u_xx")",
                      fmt::format(R"("initial": "{}", "boundary": [{}])", initial, boundary));
}

TEST(BuiltInConditions, HoldForAnyWeights) {
  const Problem problem = heat_with("u = exp(x)", R"j({"condition": "2*u = 2*t*exp(x)"})j");
  const Window window = random_window(problem, {{4}, {}, buildable_conditions(problem)});
  EXPECT_THAT(values_at(problem, window, {0.3, 1, 0, 2.5, 1, 2}),
              Pointwise(DoubleNear(1e-13), {std::exp(0.3), 2.5, 2 * std::exp(1)}));

  const Problem round =
      problem_with(kDisc, R"("equation": "lap(u) = u^2", "boundary": [{"condition": "u = 7"}])");
  EXPECT_THAT(
      values_at(round, random_window(round, {{4}, {}, buildable_conditions(round)}), {0.6, 0.8}),
      ElementsAre(DoubleNear(7, 1e-13)));
}

TEST(BuiltInConditions, AreNoneThatDisagreeOrHaveKinksOrAreNoValues) {
  const char* cold = R"({"condition": "u = 0"})";
  EXPECT_THAT(buildable_conditions(heat_with("u = 1", cold)), IsEmpty());
  EXPECT_EQ(buildable_conditions(heat_with("u = min(x, 1 - x)", cold)).size(), 1);
  EXPECT_EQ(buildable_conditions(heat_with("u = 1", R"({"condition": "u_n + u = 0"})")).size(), 1);
  EXPECT_EQ(buildable_conditions(heat_with("u = sin(pi*x)", cold)).size(), 2);
}

TEST(PeriodicAxes, WrapRoundWithEveryDerivative) {
  const Problem problem =
      problem_with(R"("domain": {"type": "box", "min": [2], "max": [5], "periodic": ["x"]})",
                   R"("time": [0, 1], "equation": "u_t = u_xxx", "initial": "u = x^2")");
  const Window window = random_window(problem, starting_layouts(problem, 0, true).front());
  for (const Derivative& which : {Derivative{}, Derivative{{0}}, Derivative{{0, 0, 0}}}) {
    const std::vector<double> ends = values_at(problem, window, {2, 0.4, 5, 0.4}, which);
    EXPECT_NEAR(ends[0], ends[1], 1e-10);
  }
}

TEST(Layouts, GrowWithoutChangingTheFunctionUntilTheDeviceIsFull) {
  const Problem problem = heat_with("u = sin(pi*x)", R"({"condition": "u = 0"})");
  const Point points{0.3, 1.2, 0.8, 2.9};
  for (const Layout& layout : starting_layouts(problem, 0, true)) {
    Window window = random_window(problem, layout);
    const std::vector<double> before = values_at(problem, window, points);
    while (const auto larger = larger_layout(problem, window.layout, {})) {
      window = enlarged(problem.pde, window, *larger, 5);
    }
    EXPECT_GT(window.parameters.size(), 2000);
    EXPECT_THAT(values_at(problem, window, points), Pointwise(DoubleNear(1e-11), before));
    EXPECT_TRUE(larger_layout(problem, window.layout, {Device::Kind::cuda}));
  }
}

TEST(Cubature, IsGaussianOnADiscAndEvenElsewhere) {
  const auto mean_of_square = [](const Domain& domain) {
    const Cubature rule = cubature(domain, 1024);
    double mean = 0;
    for (std::size_t i = 0; i < rule.weights.size(); ++i) {
      mean += rule.weights[i] * std::pow(rule.points[2 * i], 2);
    }
    return mean;
  };
  EXPECT_NEAR(mean_of_square(Domain(Ball{{1, 0}, 2})), 2, 1e-13);
  EXPECT_NEAR(mean_of_square(Domain(Polygon{{{0, 0}, {1, 0}, {0, 1}}})), 1.0 / 6, 1e-3);
}

}  // namespace
}  // namespace biritz::pinn
