#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "engine/error.h"
#include "engine/evaluator.h"
#include "solvers/neural/energy/ritz_setup.h"
#include "solvers/neural/energy/training_run.h"
#include "solvers/problem/reader.h"
#include "tests/support/gradient_check.h"

namespace biritz::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

SolveOptions one_thread(bool as_in_paper = false) {
  SolveOptions options;
  options.threads = 1;
  options.as_in_paper = as_in_paper;
  return options;
}

Problem paper_example(int number, const std::vector<std::string>& overrides) {
  return read_problem_file(fmt::format("{}/example{}.json", EXAMPLES, number), overrides);
}

/// A short run of a small net.
Problem small_problem(const std::string& text, std::vector<std::string> overrides = {}) {
  overrides.insert(overrides.begin(),
                   {"solver.steps=1500", "solver.widths=[12,16,16]", "solver.interior_points=192",
                    "solver.boundary_points=96", "solver.test_points=500"});
  return read_problem(text, "small.json", overrides);
}

/// Without the verdict.
Result train(const Problem& problem, NetworkMethod method, const SolveOptions& options) {
  Run run(options);
  train_ritz(problem, method, run);
  return std::move(run).finish();
}

double error_of(const Problem& problem, NetworkMethod method) {
  return std::sqrt(train(problem, method, one_thread()).rel.value());
}

constexpr const char* kNavier = R"json({
  "domain": {"type": "box", "min": [0, 0], "max": [1, 1]}, "equation": {"type": "biharmonic"},
  "boundary": [{"type": "navier"}], "exact": "sin(2*x)*exp(y)*(1 - y/2) + x*y"})json";

class PaperCell : public ::testing::TestWithParam<std::tuple<int, NetworkMethod>> {};

TEST_P(PaperCell, HasTheRightGradientWithThePapersNets) {
  const auto [number, method] = GetParam();
  const RitzSetup setup(
      paper_example(number, {"solver.interior_points=7", "solver.boundary_points=5"}), method,
      one_thread(true));
  const Objective objective{setup.loss(), setup.initial()};
  const FiniteDifferences expected(objective, state_after(objective, 0), 24);
  Trainer trainer(objective.loss, objective.weights, checking_options());
  EXPECT_LT(expected.error_of(trainer.gradient().gradient), 1e-4);
}

INSTANTIATE_TEST_SUITE_P(
    All, PaperCell, ::testing::Combine(::testing::Range(1, 5), ::testing::ValuesIn(kPaperMethods)),
    [](const auto& cell) {
      return fmt::format("example{}_{}", std::get<0>(cell.param), std::get<1>(cell.param).name);
    });

TEST(Recipe, GivesAShortRunOfThePapersNetsAGoodResultSlowly) {
  const Problem problem = paper_example(1, {"solver.steps=300", "solver.interior_points=500",
                                            "solver.boundary_points=125", "solver.test_grid=32"});
  for (const NetworkMethod method : kPaperMethods) {
    EXPECT_LT(train(problem, method, one_thread(true)).rel.value(), 2e-3) << method.name;
  }
}

TEST(Recipe, KeepsThePenaltyFromShrinkingTheSolutionInEightDimensionsSlowly) {
  const Problem problem =
      paper_example(4, {"solver.steps=1000", "solver.widths=[64,24,24]",
                        "solver.interior_points=800", "solver.boundary_points=400"});
  // The penalty that suits three dimensions gives 0.5 here, and the paper's 0.85.
  EXPECT_LT(train(problem, kFcdnn, one_thread(true)).rel.value(), 0.25);
}

TEST(Recipe, WarmsUpUnlessTheFileStatesTheRate) {
  const auto first_rate = [](const std::vector<std::string>& overrides) {
    const Recipe recipe = make_recipe(small_problem(kNavier, overrides), kCdnn);
    return sample(PointSet(1, {0.0}), {recipe.adam.learning_rate}, 0).front();
  };
  EXPECT_DOUBLE_EQ(first_rate({}), first_rate({"solver.warmup=0"}) / 75);
  EXPECT_DOUBLE_EQ(first_rate({"solver.learning_rate=2e-4"}), 2e-4);
  EXPECT_DOUBLE_EQ(first_rate({"solver.learning_rate=2e-4", "solver.warmup=0.1"}), 2e-4 / 150);
}

TEST(Recipe, SpreadsThePointsEvenlyUnlessAskedNotTo) {
  const auto emptiest_strip = [](const std::vector<std::string>& overrides) {
    const RitzSetup setup(small_problem(kNavier, overrides), kCdnn, one_thread(true));
    std::array<int, 16> counts{};
    for (const double x : sample(setup.scaled.interior_points, {coordinates(2).front()}, 0, 0)) {
      ++counts.at(static_cast<std::size_t>(16 * x));
    }
    return std::ranges::min(counts);
  };
  EXPECT_EQ(emptiest_strip({}), 192 / 16);
  EXPECT_LT(emptiest_strip({"solver.sampling=random"}), 192 / 16);
}

TEST(RitzMethods, SolveANavierProblemWithDataThatAreNotZeroSlowly) {
  for (const NetworkMethod method : kPaperMethods) {
    EXPECT_LT(error_of(small_problem(kNavier, {"solver.steps=5000"}), method), 0.02) << method.name;
  }
}

TEST(RitzMethods, SolveAProblemThatIsClampedInPartSlowly) {
  const Problem problem = small_problem(
      kNavier, {"solver.method=fcdnn",
                R"(boundary=[{"on": ["xmin", "ymax"], "type": "clamped"}, {"type": "navier"}])"});
  EXPECT_LT(error_of(problem, kFdrm), 0.02);
  EXPECT_THAT([&] { solve(problem, one_thread()); },
              ThrowsMessage<InputError>(
                  ::testing::AllOf(HasSubstr("clamped condition on xmin"), HasSubstr("fdrm"))));
}

TEST(RitzMethods, SolvePoissonWithEveryConditionSlowly) {
  const Problem problem = small_problem(R"json({
    "domain": {"type": "box", "min": [0, 0], "max": [2, 1],
               "holes": [{"type": "ball", "center": [0.6, 0.5], "radius": 0.2}]},
    "equation": {"type": "poisson"},
    "boundary": [{"on": "xmin", "type": "dirichlet"}, {"on": "hole1", "type": "robin", "coefficient": 5},
                 {"type": "neumann"}],
    "exact": "1 + sin(1.5*x)*cos(2*y)"})json");
  EXPECT_LT(error_of(problem, kFcdnn), 0.03);
}

TEST(RitzMethods, SolveASixthOrderProblemAsAChainSlowly) {
  const std::vector<std::string> sixth_order{"equation.type=polyharmonic", "equation.order=3"};
  Problem problem = small_problem(kNavier, sixth_order);
  EXPECT_LT(error_of(problem, kFcdnn), 0.03);
  for (const char* method : {"drm", "fdrm", "least_squares"}) {
    problem.solver.method = method;
    EXPECT_THAT(
        [&] { check_solvable(problem, one_thread()); },
        ThrowsMessage<InputError>(HasSubstr("has order 3. These methods can solve it: fcdnn")));
  }
}

TEST(RitzMethods, AreAsAccurateInAnyUnitsSlowly) {
  for (const NetworkMethod method : {kFdrm, kFcdnn}) {
    const double in_unit_box = error_of(small_problem(kNavier), method);
    for (const char* size : {"1e9", "1e-9"}) {
      const Problem far_away = small_problem(
          kNavier, {"domain.min=[50000, -7000]", "domain.max=[50250, -6750]",
                    R"json(constants={"s": "(x - 50000)/250", "t": "(y + 7000)/250"})json",
                    fmt::format("exact={}*(sin(2*s)*exp(t)*(1 - t/2) + s*t)", size)});
      EXPECT_NEAR(error_of(far_away, method) / in_unit_box, 1, 0.05) << method.name << size;
    }
  }
}

TEST(Verdict, EstimatesTheErrorWithoutTheExactSolutionSlowly) {
  Problem problem = small_problem(kNavier, {"solver.method=fcdnn"});
  const Result known = solve(problem, one_thread());
  problem.exact.reset();
  const Result blind = solve(problem, one_thread());
  EXPECT_EQ(blind.outcome, Outcome::converged);
  EXPECT_EQ(blind.estimated_error, known.estimated_error);
  EXPECT_NEAR(blind.estimated_error.value() / std::sqrt(known.rel.value()), 1, 0.15);

  problem.solver.tolerance = 1e-5;
  problem.solver.steps = 100;
  EXPECT_EQ(solve(problem, one_thread()).outcome, Outcome::not_converged);
}

TEST(Verdict, RestsOnTheTrueErrorInThePapersRuns) {
  const auto run = [](const std::string& change) {
    return solve(small_problem(kNavier, {"solver.method=fcdnn", "solver.normalize=true", change}),
                 one_thread(true));
  };
  const Result whole = run("title=whole");
  EXPECT_EQ(whole.outcome, Outcome::converged) << whole.reason;
  EXPECT_FALSE(whole.estimated_error);
  EXPECT_THAT(run("solver.steps=2").reason, HasSubstr("over 0.05"));
  EXPECT_EQ(run("solver.tolerance=1e-6").outcome, Outcome::not_converged);
}

TEST(Verdict, IgnoresTheReference) {
  Problem problem = small_problem(kNavier, {"solver.method=fcdnn"});
  problem.references = {{.formula = 2.0 * *problem.exact}};
  problem.exact.reset();
  const Result result = solve(problem, one_thread());
  EXPECT_EQ(result.outcome, Outcome::converged) << result.reason;
  EXPECT_NEAR(std::sqrt(result.rel.value()), 0.5, 0.03);
}

TEST(Verdict, CatchesTheSplitAtAReentrantCornerSlowly) {
  const Result result = solve(small_problem(R"json({
    "domain": {"type": "polygon", "vertices": [[-1, -1], [0, -1], [0, 0], [1, 0], [1, 1], [-1, 1]]},
    "equation": {"type": "biharmonic", "f": 1}, "boundary": [{"type": "navier"}],
    "solver": {"method": "fcdnn"}})json"),
                              one_thread());
  EXPECT_EQ(result.outcome, Outcome::not_converged);
  EXPECT_GT(result.estimated_error.value(), 0.1);
  EXPECT_THAT(result.reason, HasSubstr("re-entrant corner"));
}

TEST(Verdict, DoesNotVouchForTheSplitAtACornerThatNothingChecksSlowly) {
  // The solution is 1 + x, which a short run finds, but only `exact` can show that.
  const auto solve_on = [](const std::string& domain) {
    return solve(small_problem(R"json({
      "equation": {"type": "polyharmonic", "order": 3}, "boundary": [{"type": "navier", "u": "1 + x"}],
      "solver": {"method": "fcdnn"}})json",
                               {"domain=" + domain, "solver.steps=300"}),
                 one_thread());
  };
  EXPECT_EQ(solve_on(R"({"type": "box", "min": [0, 0], "max": [1, 1]})").outcome,
            Outcome::converged);
  const Result obtuse =
      solve_on(R"({"type": "polygon", "vertices": [[0, 0], [2, 0], [1, 1], [0, 1]]})");
  EXPECT_EQ(obtuse.outcome, Outcome::not_converged);
  EXPECT_THAT(obtuse.reason, HasSubstr("a wide corner"));
}

TEST(Verdict, ChecksADirectMethodAboveThreeDimensionsByGaussNewtonSlowly) {
  const Result result = solve(small_problem(R"json({
    "domain": {"type": "ball", "center": [0, 0, 0, 0], "radius": 1}, "equation": {"type": "biharmonic"},
    "boundary": [{"type": "clamped"}], "exact": "1 + x*y + z^2", "solver": {"method": "fdrm"}})json",
                                            {"solver.steps=20"}),
                              one_thread());
  EXPECT_NEAR(result.estimated_error.value() / std::sqrt(result.rel.value()), 1, 0.3);
}

TEST(Verdict, CatchesAWrongAnswerAboveThreeDimensions) {
  const Problem problem = small_problem(R"json({
    "domain": {"type": "box", "min": [0, 0, 0, 0], "max": [10, 10, 10, 1]}, "solver": {"method": "fcdnn"},
    "equation": {"type": "poisson", "f": 8}, "boundary": [{"type": "dirichlet"}]})json",
                                        {"solver.steps=5"});
  const Result result = solve(problem, one_thread());
  EXPECT_EQ(result.outcome, Outcome::not_converged);
  EXPECT_GT(result.estimated_error.value(), 0.5);
}

TEST(TrainingRun, ResumesWithTheSameBitsAndHistory) {
  const Problem problem =
      small_problem(kNavier, {"solver.steps=60", "solver.test_every=10", "solver.averaging=0.8"});
  SolveOptions options = one_thread();
  options.threads = 2;
  const Result whole = train(problem, kFcdnn, options);

  Archive saved;
  options.on_progress = [](const Progress& progress) { return progress.step < 20; };
  options.on_checkpoint = [&](const Archive& state) { saved = state.copy(); };
  const Result part = train(problem, kFcdnn, options);
  EXPECT_EQ(part.outcome, Outcome::interrupted);
  EXPECT_EQ(part.steps, 20);

  SolveOptions resume;
  resume.resume_from = &saved;
  const Result rest = train(problem, kFcdnn, resume);
  EXPECT_EQ(rest.threads, 2);
  EXPECT_EQ(rest.rel, whole.rel);
  ASSERT_EQ(rest.history.size(), 6U);
  EXPECT_EQ(rest.history[1].loss, whole.history[1].loss);

  saved.tensors.erase("step");
  EXPECT_THROW(train(problem, kFcdnn, resume), InputError);
}

TEST(TrainingRun, ReturnsTheMeanOfTheLastWeights) {
  const Problem problem = small_problem(kNavier, {"solver.steps=20", "solver.precision=fp64"});
  Trainer trainer = RitzSetup(problem, kDrm, one_thread()).make_trainer();
  trainer.advance(19);
  const double before_last = trainer.weights().parameters.front();
  trainer.advance(1);
  const Archive model = train(problem, kDrm, one_thread()).solution->archive();
  EXPECT_DOUBLE_EQ(model.at("layer0.weight").to_vector().front(),
                   (before_last + trainer.weights().parameters.front()) / 2);
}

TEST(TrainingRun, StopsAtANaNWithItsStepAndCause) {
  const Result result =
      train(small_problem(kNavier, {"solver.learning_rate=1e30"}), kCdnn, one_thread());
  EXPECT_EQ(result.outcome, Outcome::diverged);
  EXPECT_THAT(result.reason, HasSubstr("at step 2"));
  EXPECT_THAT(result.reason, HasSubstr("learning_rate is probably too high"));
  EXPECT_EQ(result.solution, nullptr);
}

TEST(TrainingRun, RefusesNetworksLargerThanMemory) {
  std::string widths = "solver.widths=[16384";
  for (int layer = 1; layer < 64; ++layer) widths += ",16384";
  const Problem problem = small_problem(kNavier, {widths + "]", "solver.method=cdnn"});
  EXPECT_THAT([&] { check_solvable(problem, one_thread()); },
              ThrowsMessage<InputError>(HasSubstr("solver.widths: this needs about")));
}

TEST(NetworkSolution, GivesDerivativesInTheProblemsUnitsAndSurvivesItsArchive) {
  const Problem problem = small_problem(kNavier, {"domain.min=[1, 2]", "domain.max=[1.5, 2.25]",
                                                  "solver.steps=5", "solver.precision=fp64"});
  const auto trained = train(problem, kFdrm, one_thread()).solution;
  const auto solution = restore_solution(problem, trained->archive());
  constexpr double kShift = 1e-5;
  const std::vector<double> points{1.2, 2.1, 1.2, 2.1 + kShift, 1.2, 2.1 - kShift};
  const Derivatives u = solution->evaluate(points, {true, true, true}, 1);
  EXPECT_LT(relative_error(u.value, trained->evaluate(points, {}, 1).value), 1e-15);
  EXPECT_NEAR((u.value[1] - u.value[2]) / (2 * kShift) / u.gradient[1], 1, 1e-6);
  EXPECT_NEAR((u.gradient[2] - u.gradient[4]) / (2 * kShift) / u.hessian[1], 1, 1e-6);
  EXPECT_NEAR((u.hessian[0] + u.hessian[3]) / u.laplacian[0], 1, 1e-12);

  Archive damaged = trained->archive();
  damaged.tensors["layer1.weight"] = Tensor({3, 3}, DataType::fp64);
  EXPECT_THAT([&] { restore_solution(problem, damaged); },
              ThrowsMessage<InputError>(HasSubstr("layer1.weight")));
}

}  // namespace
}  // namespace biritz::testing
