#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <numbers>
#include <random>
#include <utility>

#include "engine/error.h"
#include "solvers/neural/pinn/run_state.h"
#include "solvers/solve.h"
#include "tests/pinn/problems.h"

namespace biritz::pinn {
namespace {

using ::testing::HasSubstr;
using testing::kDisc;
using testing::kInterval;
using testing::kSquare;
using testing::problem_with;
using ::testing::ThrowsMessage;

constexpr const char* kSwing =
    R"("equation": "u_tt + u = 0", "initial": ["u = 1", "u_t = 0"], "time": )";

std::string swing_until(double end) { return fmt::format("{}[0, {}]", kSwing, end); }

std::string choice(const Result& result, const std::string& topic) {
  return std::map(result.choices.begin(), result.choices.end()).at(topic);
}

Result solved(const Problem& problem) {
  Result result = solve(problem, {.threads = 1});
  EXPECT_EQ(result.outcome, Outcome::converged) << result.reason;
  EXPECT_EQ(result.method, "pinn");
  return result;
}

double value_at(const Problem& problem, const Result& result, const char* formula,
                const Point& at) {
  return result.solution->values_of({read_expression(problem, formula)}, at, 1).front();
}

TEST(Pinn, MarchesThroughManyPeriodsAndItsModelReadsBack) {
  const Problem problem = problem_with(swing_until(400));
  Result result = solved(problem);
  EXPECT_GT(std::stoi(choice(result, "windows")), 1);
  result.solution = restore_solution(problem, result.solution->archive());
  for (const double t : {0.0, 33.3, 400.0}) {
    EXPECT_NEAR(value_at(problem, result, "u", {t}), std::cos(t), 2e-3);
    EXPECT_NEAR(value_at(problem, result, "u_t", {t}), -std::sin(t), 2e-3);
  }
}

TEST(Pinn, FindsPlaneWavesInAnyDirectionSlowly) {
  for (const char* wave : {"sin(27*x + 5*y)", "cos(9*x - 24*y)", "sin(19*x)*sin(20*y)"}) {
    const Problem problem = problem_with(
        kSquare,
        fmt::format(R"j("constants": {{"w": "{}"}}, "equation": "lap(u) + u = lap(w) + w")j", wave),
        R"("boundary": [{"condition": "u = w"}],
           "solver": {"method": "pinn", "layers": "fourier", "built_in_conditions": false,
                      "steps": 60, "tolerance": 1e-6})");
    EXPECT_NEAR(value_at(problem, solved(problem), "u - w", {0.3, 0.6}), 0, 1e-5) << wave;
  }
}

TEST(Pinn, TakesFastGrowthForNoMissingConditionSlowly) {
  const Problem problem =
      problem_with(kInterval, R"j("time": [0, 1], "equation": "u_t = 25*u*(1 - u)")j",
                   R"("initial": "u = 1e-4 + 0.5*x^4")");
  EXPECT_NEAR(value_at(problem, solved(problem), "u", {0.5, 0.2}),
              1 / (1 + (1 / 0.03135 - 1) * std::exp(-5)), 2e-3);
}

TEST(Pinn, TakesAThinLayerAtASuddenStartForNoMissingConditionSlowly) {
  const Problem problem = problem_with(
      kInterval, R"("time": [0, 1], "equation": "u_t = 1e-4*u_xx", "initial": "u = 300")",
      R"("boundary": [{"on": "xmin", "condition": "u_x = -1000"}, {"condition": "u_x = 0"}])");
  // The surface of a half-space under a steady flux.
  const double rise = 2000 * std::sqrt(1e-4 / std::numbers::pi);
  EXPECT_NEAR(value_at(problem, solved(problem), "u", {0, 1}), 300 + rise, 0.01 * rise);
}

TEST(Pinn, SolvesASystemFarFromUnitScale) {
  const Problem problem = problem_with(
      R"("fields": ["q", "i"], "time": [0, 4e-9], "equation": ["q_t = i", "1e-6*i_t + 1e12*q = 0"])",
      R"("initial": ["q = 2e-12", "i = 0"], "solver": {"tolerance": 1e-6})");
  const Result result = solved(problem);
  EXPECT_NEAR(value_at(problem, result, "q", {3e-9}) / 2e-12, std::cos(3), 1e-5);
  EXPECT_NEAR(value_at(problem, result, "i", {3e-9}) / 2e-3, -std::sin(3), 1e-5);
  EXPECT_EQ(result.losses.size(), 4);
}

TEST(Pinn, FindsTheEigenvalueNearestItsStart) {
  for (const int mode : {1, 2, 3}) {
    const double exact = std::pow(mode * std::numbers::pi, 2);
    const Result result = solved(problem_with(
        kInterval, fmt::format(R"("parameters": {{"k": {}}})", 0.85 * exact),
        R"("equation": "-u_xx = k*u", "boundary": [{"condition": "u = 0"}])",
        R"("constraints": [{"condition": "integral(u^2) = 1"}], "solver": {"tolerance": 1e-5})"));
    EXPECT_NEAR(result.parameters.at(0).value / exact, 1, 1e-5);
  }
}

TEST(Pinn, GivesAConstantFromNoisyDataItsDeviation) {
  constexpr int kCount = 200;
  constexpr double kNoise = 0.01;
  std::mt19937 random(3);
  std::normal_distribution<double> noise(0, kNoise);
  std::vector<double> times;
  std::vector<double> values;
  double information = 0;
  for (int i = 1; i <= kCount; ++i) {
    const double t = times.emplace_back(2.0 * i / kCount);
    values.push_back(std::exp(-1.5 * t) + noise(random));
    information += std::pow(t * std::exp(-1.5 * t) / kNoise, 2);
  }
  const Result result = solved(problem_with(
      R"("parameters": {"k": 0}, "time": [0, 2], "equation": "u_t = -k*u", "initial": "u = 1")",
      fmt::format(R"("data": [{{"t": {}, "u": {}, "noise": {}}}])", times, values, kNoise)));
  EXPECT_THAT(result.notes, ::testing::Contains(HasSubstr("noise")));
  const double deviation = 1 / std::sqrt(information);
  EXPECT_NEAR(result.parameters.at(0).value, 1.5, 3 * deviation);
  EXPECT_NEAR(result.parameters.at(0).deviation.value() / deviation, 1, 0.3);
}

TEST(Pinn, SolvesForARangeOfAConstantWithAMeanFixedSlowly) {
  const Problem problem = problem_with(
      kInterval, R"j("ranges": {"a": [1, 2]}, "equation": "-u_xx = a*pi^2*cos(pi*x)")j",
      R"("boundary": [{"condition": "u_n = 0"}], "constraints": [{"condition": "mean(u) = a^2"}])");
  const Result result = solved(problem);
  EXPECT_NEAR(value_at(problem, result, "u", {1, 1.7}), 1.7 * 0.7, 5e-3);
  EXPECT_NEAR(value_at(problem, result, "diff(u, a)", {1, 1.7}), 2 * 1.7 - 1, 2e-2);
}

TEST(Pinn, SolvesANonlinearEquationOnADiscSlowly) {
  // Liouville's solution is 2 ln(3/(2 + r²)).
  const Problem problem = problem_with(
      kDisc, R"("equation": "lap(u) + 16/9*exp(u) = 0", "boundary": [{"condition": "u = 0"}])");
  EXPECT_NEAR(value_at(problem, solved(problem), "u", {0, 0}), 2 * std::log(1.5), 2e-3);
}

TEST(Pinn, GoesOnWhenOneStartLeavesTheRangeOfALogarithmSlowly) {
  solved(read_problem(R"j({"domain": {"type": "box", "min": [0], "max": [1]},
      "equation": "u_xx = log(u_x) + sin(40*x)/2", "boundary": [{"condition": "u = x"}],
      "solver": {"tolerance": 1e-5, "scales": {"u": 0.1}}})j"));
}

TEST(Pinn, DoesNotTakeTwoConditionsOnOneFieldForOneOnEachSlowly) {
  const Problem problem = problem_with(kInterval, R"("time": [0, 1], "fields": ["u", "v"],
      "equation": ["u_t = u_xx", "v_t = v_xx"], "initial": ["u = x", "v = x"],
      "boundary": [{"condition": ["u = x", "u_x = 1"]}])");
  const Result result = solve(problem, {.threads = 1});
  EXPECT_EQ(result.outcome, Outcome::not_converged);
  EXPECT_THAT(result.reason, HasSubstr("determine v"));
}

TEST(Pinn, EndsAWindowWhereASourceIsSwitched) {
  const Problem problem = problem_with(
      R"j("time": [0, 5], "equation": "u_t + u = 3*(t > 1)*(t < 2.5)", "initial": "u = 0")j");
  EXPECT_NEAR(value_at(problem, solved(problem), "u", {3}), 3 * (std::exp(-0.5) - std::exp(-2)),
              2e-3);
}

TEST(Pinn, GivesTheDeviationsOfALeastSquaresFitToFewNoisyValues) {
  const Result result = solved(problem_with(R"("fields": ["A", "C"], "time": [0, 24],
      "parameters": {"ka": {"start": 1, "positive": true}, "ke": {"start": 0.2, "positive": true}},
      "equation": ["A' = -ka*A", "C' = ka*A/32 - ke*C"], "initial": ["A = 320", "C = 0"],
      "data": [{"t": [0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 7, 9, 12, 16, 24], "noise": 0.15,
                "C": [3.40, 4.76, 7.41, 8.09, 8.29, 7.97, 7.09, 6.74, 5.54, 5.23, 3.65, 2.47, 1.18]}])"));
  // Those of a fit of the closed form.
  EXPECT_NEAR(result.parameters[0].value, 1.474, 0.03);
  EXPECT_NEAR(result.parameters[0].deviation.value_or(0), 0.038, 0.015);
}

TEST(Pinn, StopsWhereTheSolutionBlowsUpSlowly) {
  const Result result =
      solve(problem_with(R"("time": [0, 2], "equation": "u_t = u^2", "initial": "u = 2")",
                         R"("solver": {"steps": 20000})"),
            {.threads = 1});
  EXPECT_EQ(result.outcome, Outcome::not_converged);
  EXPECT_THAT(result.reason, ::testing::ContainsRegex("blow up.*t = 0.(5|499)"));
}

TEST(Pinn, FindsAThinBoundaryLayerSlowly) {
  const Problem problem = problem_with(
      kInterval, R"("equation": "u_x = u_xx/300", "boundary": [{"condition": "u = x"}])");
  const Result result = solved(problem);
  EXPECT_NEAR(value_at(problem, result, "u", {0.5}), 0, 1e-4);
  EXPECT_NEAR(value_at(problem, result, "u", {0.99}), std::exp(-3), 1e-3);
}

TEST(Pinn, TakesABuiltInProblemThatATinyHoleHoldsSlowly) {
  const Problem problem = problem_with(
      R"("domain": {"type": "ball", "center": [0, 0, 0, 0], "radius": 1,
                    "holes": [{"type": "ball", "center": [0, 0.4, 0, 0], "radius": 0.03}]})",
      R"("equation": {"type": "poisson", "f": 0})",
      R"("boundary": [{"on": "outer", "type": "neumann", "slope": "y"}, {"type": "dirichlet", "u": "y + 2"}])");
  const Derivatives at =
      solved(problem).solution->evaluate(Point{0.5, -0.5, 0, 0}, {.gradient = true}, 1);
  EXPECT_NEAR(at.value.at(0), 1.5, 3e-3);
  EXPECT_NEAR(at.gradient.at(1), 1, 1e-2);
}

TEST(Pinn, TrainsByAdamIfAskedSlowly) {
  const Problem problem =
      problem_with(swing_until(2), R"("solver": {"optimizer": "adam", "tolerance": 0.02})");
  const Result result = solved(problem);
  EXPECT_EQ(result.optimizer, "adam");
  EXPECT_NEAR(value_at(problem, result, "u", {2}), std::cos(2), 0.03);
}

TEST(Pinn, KeepsToWhatTheFileChooses) {
  const Result result = solved(problem_with(
      swing_until(3),
      R"("solver": {"method": "pinn", "windows": 3, "widths": [6, 4], "built_in_conditions": false,
                                    "scales": {"u": 2}, "interior_points": 90, "adaptive_share": 0})"));
  EXPECT_EQ(choice(result, "windows"), "3");
  EXPECT_THAT(choice(result, "networks"), HasSubstr("tanh 6-4"));
  EXPECT_EQ(choice(result, "built in"), "none");
  EXPECT_THAT(choice(result, "scales"), HasSubstr("± 2"));
  EXPECT_THAT(choice(result, "points"), HasSubstr("90 inside, 0 %"));
}

TEST(Pinn, RefusesSettingsThatDoNotFitTheProblem) {
  const auto check = [](const char* solver) {
    return [solver] {
      check_solvable(
          problem_with(kSquare,
                       R"("equation": "lap(u) = u^2", "boundary": [{"condition": "u = 1"}])",
                       fmt::format(R"("solver": {})", solver)),
          {});
    };
  };
  EXPECT_THAT(check(R"({"windows": 2})"), ThrowsMessage<InputError>(HasSubstr("solver.windows")));
  EXPECT_THAT(check(R"({"scales": {"v": 1}})"), ThrowsMessage<InputError>(HasSubstr("none of u")));
  EXPECT_THAT(check(R"({"weights": {"edge": 1}})"),
              ThrowsMessage<InputError>(HasSubstr("equation")));
  EXPECT_THAT(check(R"({"widths": [9000, 9000]})"), ThrowsMessage<InputError>(HasSubstr("memory")));
}

TEST(Pinn, SaysHowFarItCameWhenTheStepsRunOut) {
  const Problem problem =
      problem_with(swing_until(30), R"("solver": {"steps": 45, "windows": 10})");
  const Result result = solve(problem, {.threads = 1});
  EXPECT_NEAR(value_at(problem, result, "u", {1}), std::cos(1), 1e-2);
  EXPECT_TRUE(std::isnan(value_at(problem, result, "u", {30})));
  EXPECT_EQ(result.outcome, Outcome::not_converged);
  EXPECT_EQ(result.steps, 45);
  EXPECT_THAT(result.reason, HasSubstr("solver.steps ran out"));
  EXPECT_THAT(result.reason, HasSubstr("only up to t ="));
}

TEST(Pinn, ResumesWithTheSameBitsAcrossWindowsSlowly) {
  const Problem problem = problem_with(
      R"("time": [0, 8], "equation": "u_tt - 4*(1 - u^2)*u_t + u = 0", "initial": ["u = 2", "u_t = 0"])",
      R"("solver": {"tolerance": 1e-7, "steps": 2000})");
  Archive saved;
  const auto keep = [&](const Archive& state) { saved = state.copy(); };
  const Result whole = solve(problem, {.threads = 1, .on_checkpoint = keep});
  const RunState expected = read_run_state(problem.pde, saved);
  EXPECT_GT(expected.fits.size(), 1);

  Result part;
  for (int fifths = 1; fifths <= 6; ++fifths) {
    const Archive earlier = std::exchange(saved, {});
    const auto goes_on = [&](const Progress& now) { return now.step < whole.steps * fifths / 5; };
    part = solve(problem, {.threads = 1,
                           .on_progress = goes_on,
                           .on_checkpoint = keep,
                           .resume_from = fifths == 1 ? nullptr : &earlier});
    if (fifths < 5) {
      EXPECT_EQ(part.outcome, Outcome::interrupted);
    }
  }
  EXPECT_EQ(part.steps, whole.steps);
  EXPECT_EQ(part.estimated_error, whole.estimated_error);
  EXPECT_EQ(read_run_state(problem.pde, saved).fits.back().window.parameters,
            expected.fits.back().window.parameters);
}

}  // namespace
}  // namespace biritz::pinn
