#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <utility>

#include "engine/error.h"
#include "engine/evaluator.h"
#include "solvers/methods.h"
#include "solvers/neural/residual/run_state.h"
#include "solvers/neural/residual/starting_weights.h"
#include "solvers/neural/residual/wave_number.h"
#include "solvers/problem/reader.h"
#include "solvers/solve.h"
#include "tests/support/unit_cube.h"

namespace biritz {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using testing::unit_cube;

constexpr const char* kPoisson = R"({"type": "poisson"})";
constexpr const char* kBiharmonic = R"({"type": "biharmonic"})";
constexpr const char* kDirichlet = R"({"type": "dirichlet"})";
constexpr const char* kNavier = R"({"type": "navier"})";
constexpr const char* kSmooth = "exp(x*y)*sin(2*x + y)";

Problem manufactured(const std::string& domain, const char* equation, const char* boundary,
                     const char* exact, const std::string& solver = "") {
  return read_problem(fmt::format(
      R"({{"domain": {}, "equation": {}, "boundary": [{}], "exact": "{}",
           "solver": {{"test_points": 1000{}{}}}}})",
      domain, equation, boundary, exact, solver.empty() ? "" : ", ", solver));
}

std::string by_newton(double tolerance, const char* more = "") {
  return fmt::format(R"("optimizer": "gauss_newton", "tolerance": {}{})", tolerance, more);
}

void expect_solved(const Problem& problem, double tolerance) {
  const Result result = solve(problem, {.threads = 1});
  ASSERT_EQ(result.outcome, Outcome::converged) << result.reason;
  EXPECT_EQ(result.optimizer, "gauss_newton");
  const double error = std::sqrt(result.rel.value());
  EXPECT_LT(error, tolerance);
  EXPECT_GT(result.estimated_error.value(), 0.8 * error);
  EXPECT_LT(result.estimated_error.value(), error * 10);
}

TEST(NewtonSolves, NavierProblemsWithEitherNetworkSlowly) {
  for (const char* method : {R"(, "method": "cdnn")", R"(, "method": "fcdnn")"}) {
    expect_solved(
        manufactured(unit_cube(2), kBiharmonic, kNavier, kSmooth, by_newton(1e-4, method)), 1e-4);
  }
}

TEST(NewtonSolves, AProblemThatIsClampedInPartSlowly) {
  const char* edges = R"({"on": ["xmin", "ymax"], "type": "clamped"}, {"type": "navier"})";
  expect_solved(manufactured(unit_cube(2), kBiharmonic, edges, kSmooth, by_newton(1e-3)), 1e-3);
}

TEST(NewtonSolves, PoissonWithEveryConditionFarFromUnitScale) {
  const char* edges = R"({"on": "xmin", "type": "dirichlet"}, {"type": "neumann"},
                         {"on": "ymax", "type": "robin", "coefficient": 0.003})";
  expect_solved(manufactured(R"({"type": "box", "min": [5000, 0], "max": [6000, 700]})", kPoisson,
                             edges, "1e-9*sin(x/500)*exp(y/600)", by_newton(1e-4)),
                1e-4);
}

TEST(NewtonSolves, ASixthOrderProblemByDefaultSlowly) {
  expect_solved(manufactured(unit_cube(2), R"({"type": "polyharmonic", "order": 3})", kNavier,
                             kSmooth, R"("tolerance": 1e-4)"),
                1e-4);
}

TEST(NewtonSolves, FiveDimensionsByDefaultSlowly) {
  expect_solved(manufactured(unit_cube(5), kBiharmonic, kNavier, "sqrt(1 + sum(i, i*x[i]^2))"),
                1e-3);
}

TEST(NewtonSolves, ASumOverAnyNumberOfAxesByRestartingAlongThemSlowly) {
  for (const auto& [axes, steps] : {std::pair{40, R"("steps": 45)"}, {12, R"("steps": 9)"}}) {
    expect_solved(manufactured(unit_cube(axes), kPoisson, kDirichlet, "sum(i, x[i]^3)", steps),
                  1e-3);
  }
}

TEST(NewtonRun, EndsAtOnceIfAllDataAreZero) {
  const Result result =
      solve(manufactured(unit_cube(4), kBiharmonic, kNavier, "0"), {.threads = 1});
  EXPECT_EQ(result.outcome, Outcome::converged) << result.reason;
  EXPECT_EQ(result.steps, 1);
  EXPECT_EQ(result.solution->evaluate(Point(4, 0.3), {}, 1).value.front(), 0);
}

TEST(NewtonRun, SaysThatItMissedTheToleranceAndByHowMuch) {
  for (const char* limit : {"steps", "max_seconds"}) {
    const std::string setting = limit[0] == 's' ? R"("steps": 3)" : R"("max_seconds": 1e-9)";
    const Result result =
        solve(manufactured(unit_cube(4), kPoisson, kDirichlet, kSmooth, setting), {.threads = 1});
    EXPECT_EQ(result.outcome, Outcome::not_converged);
    EXPECT_THAT(result.reason, HasSubstr(fmt::format("solver.{} ran out", limit)));
    if (limit[0] != 's') continue;  // A slow machine has no time left for the estimate.
    EXPECT_NEAR(result.estimated_error.value() / std::sqrt(result.rel.value()), 1.9, 1.1);
  }
}

TEST(NewtonRun, StopsWithinAStepThatTakesLongSlowly) {
  const std::string many = R"("interior_points": 2000000, "widths": [20, 20], "max_seconds": )";
  const auto problem = [&](const char* seconds) {
    return manufactured(unit_cube(4), kPoisson, kDirichlet, kSmooth, many + seconds);
  };
  const Result late = solve(problem("1e-9"), {.threads = 1});
  EXPECT_EQ(late.steps, 0);
  EXPECT_EQ(late.outcome, Outcome::not_converged);
  EXPECT_THAT(late.reason, HasSubstr("too short for one step"));

  int reports = 0;
  const auto only_once = [&](const Progress&) { return ++reports == 1; };
  const Result stopped = solve(problem("1e9"), {.threads = 1, .on_progress = only_once});
  EXPECT_EQ(stopped.steps, 0);
  EXPECT_EQ(stopped.outcome, Outcome::interrupted);
}

TEST(NewtonRun, ResumesWithTheSameBitsAcrossAChangeOfAttempt) {
  const Problem problem = manufactured(unit_cube(1), kPoisson, kDirichlet, "abs(x - 0.4)^2.5",
                                       by_newton(1e-9, R"(, "widths": [3, 3], "steps": 130)"));
  Archive saved;
  const auto keep = [&](const Archive& state) { saved = state.copy(); };
  const Result whole = solve(problem, {.threads = 1, .on_checkpoint = keep});
  const NewtonRunState expected = read_newton_state(saved);

  Result part;
  for (const std::int64_t stop : {20, 70, 1000}) {
    const Archive earlier = std::exchange(saved, {});
    part = solve(problem, {.threads = 1,
                           .on_progress = [&](const Progress& now) { return now.step < stop; },
                           .on_checkpoint = keep,
                           .resume_from = stop == 20 ? nullptr : &earlier});
    EXPECT_EQ(part.outcome, stop < 130 ? Outcome::interrupted : Outcome::not_converged);
  }
  EXPECT_EQ(read_newton_state(saved).optimizer.parameters, expected.optimizer.parameters);
  EXPECT_EQ(part.rel, whole.rel);
  EXPECT_GT(expected.attempt.index, 0);
}

TEST(NewtonRun, RefusesPlatesAndWhatOutgrowsMemory) {
  EXPECT_THAT(
      [] {
        check_solvable(manufactured(unit_cube(2), R"({"type": "plate", "rigidity": 1})",
                                    R"({"type": "clamped"})", kSmooth, by_newton(1e-3)),
                       {});
      },
      ThrowsMessage<InputError>(HasSubstr("least_squares")));
  EXPECT_THAT(
      [] {
        const char* huge = R"(, "widths": [2000, 2000], "interior_points": 5000000)";
        check_solvable(
            manufactured(unit_cube(2), kPoisson, kDirichlet, kSmooth, by_newton(1e-3, huge)), {});
      },
      ThrowsMessage<InputError>(HasSubstr("GB of memory")));
}

TEST(Auto, IsAdamOnlyWhereTheFileOrACheckpointAsksForIt) {
  const auto optimizer = [](const char* solver, const Archive* checkpoint = nullptr) {
    return choose_method(manufactured(unit_cube(4), kBiharmonic, kNavier, kSmooth, solver),
                         checkpoint)
        .optimizer;
  };
  for (const char* solver : {"", R"("widths": [20, 20], "steps": 50, "precision": "fp64")"}) {
    EXPECT_EQ(optimizer(solver), "gauss_newton") << solver;
  }
  for (const char* solver :
       {R"("method": "fcdnn")", R"("optimizer": "adam")", R"("precision": "fp32")",
        R"("learning_rate": 1e-3)", R"("widths": [200, 200, 200])"}) {
    EXPECT_EQ(optimizer(solver), "adam") << solver;
  }
  const Archive of_adam{.metadata = {{"kind", "adam_checkpoint"}}};
  EXPECT_EQ(optimizer("", &of_adam), "adam");
}

std::vector<double> falling_as(double power, int steps) {
  std::vector<double> losses;
  for (int step = 1; step <= steps; ++step) losses.push_back(std::pow(step, -power));
  return losses;
}

TEST(Attempts, GoOnOrGrowOrRestartByTheLosses) {
  const Problem problem = manufactured(unit_cube(5), kPoisson, kDirichlet, kSmooth);
  const AttemptPlanner planner(problem, kFcdnn);
  const Attempt first = planner.first();
  EXPECT_FALSE(planner.next(first, falling_as(4, 100)));
  EXPECT_EQ(planner.next(first, falling_as(0.1, 40)).value().start, Attempt::Start::random);

  const Attempt grown = planner.next(first, falling_as(2, 200)).value();
  EXPECT_EQ(grown.start, Attempt::Start::continued);
  EXPECT_GT(grown.widths.back(), first.widths.back());

  std::optional<Attempt> next = first;
  for (int count = 0; next; next = planner.next(*next, falling_as(0, 200))) ASSERT_LT(++count, 10);
}

TEST(Attempts, KeepToTheAxesOnlyIfThoseFit) {
  const Problem problem = manufactured(unit_cube(40), kPoisson, kDirichlet, kSmooth);
  const AttemptPlanner planner(problem, kFcdnn);
  EXPECT_FALSE(planner.trial(planner.first(), falling_as(0, 39)));
  const AttemptPlanner::Trial axes = planner.trial(planner.first(), falling_as(0, 40)).value();
  EXPECT_EQ(axes.attempt.start, Attempt::Start::along_axes);
  EXPECT_LT(axes.loss_to_beat, 0.1);
  EXPECT_EQ(planner.next(axes.attempt, {1e-4}).value().start, Attempt::Start::continued);
  EXPECT_EQ(planner.next(planner.first(), falling_as(0, 40)).value().start, Attempt::Start::random);
}

TEST(Attempts, GrowWithoutChangingTheFunction) {
  const Problem problem = manufactured(unit_cube(2), kBiharmonic, kNavier, kSmooth);
  for (const NetworkMethod method : {kCdnn, kFcdnn}) {
    const AttemptPlanner planner(problem, method);
    const Weights narrow = initial_weights(planner.networks(planner.first()), 1);
    const Attempt grown = planner.next(planner.first(), falling_as(2, 200)).value();
    const Weights wide = starting_weights(planner.networks(grown), grown, 0, narrow);
    const auto values = [](const Weights& weights) {
      return Evaluator({value(weights.networks[0]), laplacian(weights.networks[1])}, 2,
                       weights)(Point{0.1, -0.3, 0.4, 0.2});
    };
    EXPECT_THAT(values(wide), ::testing::Pointwise(::testing::DoubleNear(1e-12), values(narrow)));
  }
}

TEST(SourceWaveNumber, IsThatOfAPlaneWaveInAnyUnits) {
  const char* box = R"({"type": "box", "min": [0, 0], "max": [100, 100]})";
  EXPECT_NEAR(
      source_wave_number(manufactured(box, kPoisson, kDirichlet, "1e200*sin(0.12*x + 0.16*y)")), 20,
      1);
  EXPECT_EQ(source_wave_number(manufactured(box, kPoisson, kDirichlet, "x")), 0);
  EXPECT_EQ(source_wave_number(manufactured(box, kPoisson, kDirichlet, "log(hypot(x + 9, y + 7))")),
            0);
}

}  // namespace
}  // namespace biritz
