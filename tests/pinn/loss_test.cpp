#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "engine/evaluator.h"
#include "solvers/neural/pinn/loss/points.h"
#include "solvers/neural/pinn/loss/scales.h"
#include "solvers/neural/pinn/loss/term_weights.h"
#include "solvers/neural/pinn/training/layouts.h"
#include "tests/pinn/problems.h"

namespace biritz::pinn {
namespace {

using testing::kInterval;
using testing::kSquare;
using testing::problem_with;

Terms all_terms(const Problem& problem) { return terms_on(problem, whole_span(problem.pde), {}); }

void expect_about(double found, double expected) {
  EXPECT_NEAR(std::log10(found / expected), 0, 1) << found << " for " << expected;
}

TEST(Scales, FollowAConditionAndItsAmbientValue) {
  const Problem problem = problem_with(
      kInterval,
      R"j("equation": "u_xx = -1e-3*u/300", "boundary": [{"condition": "u_n = 5*(300 - u)"}])j");
  const Scale scale = expected_scales(problem, all_terms(problem)).front();
  EXPECT_NEAR(scale.offset, 300, 1e-9);
  expect_about(scale.size, 1e-3 / 5);
}

TEST(Scales, BalanceANonlinearTerm) {
  const Problem problem = problem_with(
      kInterval, R"("equation": "u^3 = 1e30 + 1e-3*u_xx", "boundary": [{"condition": "u_n = 0"}])");
  expect_about(expected_scales(problem, all_terms(problem)).front().size, 1e10);
}

TEST(Scales, PassFromFieldToFieldInAnyOrderOfTheEquations) {
  for (const char* equations : {R"(["u_xx = 1e9*w", "v_xx = 1e-9*u", "w_xx = 1000 + 1e-20*v"])",
                                R"(["w_xx = 1000 + 1e-20*v", "u_xx = 1e9*w", "v_xx = 1e-9*u"])"}) {
    const Problem problem = problem_with(
        kInterval, R"("fields": ["v", "u", "w"])", fmt::format(R"("equation": {})", equations),
        R"("boundary": [{"condition": ["u = 0", "v = 0", "w = 0"]}])");
    const std::vector<Scale> scales = expected_scales(problem, all_terms(problem));
    expect_about(scales[0].size, 1);
    expect_about(scales[1].size, 1e10);
    expect_about(scales[2].size, 100);
  }
}

TEST(TermWeights, UndoAnyUnitOfAnEquationOrAField) {
  const auto weights = [](double unit, double factor) {
    const Problem problem = problem_with(
        kSquare, fmt::format(R"j("equation": "{1}*(lap(u) + u) = {1}*{0}*x")j", unit, factor),
        R"("boundary": [{"condition": "u = 0"}])");
    const Terms terms = all_terms(problem);
    const Layout layout{{5, 5}};
    return weigh_terms(problem, terms,
                       {{},
                        {},
                        layout,
                        expected_scales(problem, terms),
                        random_parameters(problem.pde, layout, 0)},
                       1);
  };
  const std::vector<double> plain = weights(1, 1);
  const std::vector<double> scaled = weights(1e-9, 1e5);
  EXPECT_NEAR(scaled[0] / plain[0] / 1e8, 1, 1e-9);
  EXPECT_NEAR(scaled[1] / plain[1] / 1e18, 1, 1e-9);
}

TEST(AdaptedPoints, CrowdIntoAPeakAndStillGivePlainMeans) {
  const Problem problem =
      problem_with(kInterval, R"("equation": "u_xx = u^2", "boundary": [{"condition": "u = 1"}])");
  const Expr in_peak = abs(coordinate(0) - 0.3) < 0.01;
  AdaptedPoints points(all_terms(problem).sites.front(), 1e-3 + in_peak, {}, {500, 500, 2}, {});
  points.draw({}, 0);
  points.take_step(1);
  const auto mean_of = [&](const Expr& integrand) {
    const std::vector<double> values = sample(points.site().points(0), {integrand}, 0);
    return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  };
  EXPECT_GT(mean_of(in_peak), 0.4);
  EXPECT_NEAR(mean_of(points.weight() * in_peak), 0.02, 0.002);
  EXPECT_NEAR(mean_of(points.weight() * coordinate(0)), 0.5, 0.03);
}

TEST(AdaptedPoints, FindASpikeInACornerAndDoNotLetItTakeOverTheLoss) {
  const Problem problem = problem_with(
      testing::kSquare, R"("equation": "lap(u) = u^2", "boundary": [{"condition": "u = 1"}])");
  // Of 16,000 even candidates, none would lie in it. It holds half of the mean size.
  const Expr in_spike = max(coordinate(0), coordinate(1)) < 1e-3;
  const Expr size = 1 + 1e6 * in_spike;
  AdaptedPoints points(all_terms(problem).sites.front(), size, {}, {1000, 1000, 1}, {});
  points.draw({}, 0);
  points.take_step(0);
  const auto mean_of = [&](const Expr& integrand) {
    const std::vector<double> values = sample(points.site().points(0), {integrand}, 0);
    return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  };
  EXPECT_NEAR(mean_of(points.weight() * size), 2, 0.4);
  EXPECT_LT(mean_of(points.robust_weight() * square(size)), 10);
}

TEST(Joints, CarryEachRateThatTheEquationsLeaveFree) {
  const Problem problem = problem_with(R"("fields": ["u", "v", "w"], "time": [0, 2])",
                                       R"("equation": ["u_tt = v", "v_t = w", "w = -u"])",
                                       R"("initial": ["u = 1", "u_t = 0", "v = 0"])");
  const Layout layout{{3}};
  const Window first{
      {0, 1}, {0, 1}, layout, {{}, {}, {}}, random_parameters(problem.pde, layout, 0)};
  const Terms terms = terms_on(problem, {1, 2}, express(problem, first));
  EXPECT_EQ(terms.list.size(), 6);
  EXPECT_EQ(std::ranges::count(terms.list, std::optional<int>(), &LossTerm::origin), 3);
}

}  // namespace
}  // namespace biritz::pinn
