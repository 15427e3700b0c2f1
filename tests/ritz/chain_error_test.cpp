#include "solvers/estimate/walks/chain_error.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>

#include "solvers/neural/energy/ritz_setup.h"
#include "solvers/neural/network_solution.h"
#include "solvers/neural/test_set.h"
#include "solvers/problem/reader.h"
#include "tests/support/unit_cube.h"

namespace biritz::testing {
namespace {

using Settings = std::vector<std::string>;

Problem walked_problem(const Settings& settings) {
  return read_problem(R"json({
    "domain": {"type": "box", "min": [0, 0], "max": [1, 1]},
    "equation": {"type": "polyharmonic", "order": 1}, "boundary": [{"type": "navier"}],
    "exact": "sin(2*x)*exp(y/2) + x*y",
    "solver": {"steps": 300, "widths": [8, 12], "interior_points": 96, "boundary_points": 96,
               "test_points": 2000}})json",
                      "walks.json", settings, Doubts::keep);
}

std::string cube(int dimension) { return "domain=" + biritz::testing::unit_cube(dimension); }

/// Roughly trained networks.
struct Chain {
  explicit Chain(const Problem& problem) {
    const RitzSetup setup(problem, kFcdnn, {.threads = 1});
    Trainer trainer = setup.make_trainer();
    trainer.advance(setup.recipe.steps);
    scaling = setup.scaling;
    weights = trainer.weights();
  }

  [[nodiscard]] double estimated_error(Problem problem, int threads = 1) const {
    problem.exact.reset();
    return estimate_chain_error(problem, scaling, weights, threads).total();
  }
  [[nodiscard]] double true_error(const Problem& problem) const {
    return std::sqrt(
        TestSet(problem).rel(NetworkSolution(weights, DataType::fp64, scaling), 1).value());
  }

  Scaling scaling;
  Weights weights;
};

TEST(ChainError, IsCloseToTheTruthOnEveryKindOfDomainAndCondition) {
  const std::vector<Settings> cases = {
      {cube(1), "exact=sin(5*x)", R"(boundary[1]={"on": "xmax", "type": "neumann"})"},
      {"equation.order=3", R"(domain={"type": "ellipse", "center": [9, 0], "radii": [2, 1]})"},
      {R"(domain={"type": "polygon", "vertices": [[0, 0], [0, 2], [1, 2], [1, 1], [2, 1], [2, 0]]})",
       R"(boundary[1]={"on": ["edge3", "edge4"], "type": "robin", "coefficient": "x*y"})"},
      {cube(3), R"(domain.holes=[{"type": "box", "min": [0.2, 0.2, 0.2], "max": [0.6, 0.7, 0.5]}])",
       R"(boundary[1]={"on": "hole1", "type": "neumann"})"},
      {R"(domain={"type": "ball", "center": [0, 0, 0, 0], "radius": 0.5})",
       R"(boundary[0]={"type": "robin", "coefficient": 3})"},
      {cube(20), "equation.order=2"}};
  for (const Settings& settings : cases) {
    const Problem problem = walked_problem(settings);
    const Chain chain(problem);
    const double ratio = chain.estimated_error(problem) / chain.true_error(problem);
    EXPECT_GT(ratio, 0.75) << problem.text;
    EXPECT_LT(ratio, 2) << problem.text;
  }
}

TEST(ChainError, HasNoFloorSlowly) {
  const Problem problem =
      walked_problem({cube(1), "exact=sin(3*x)",
                      R"(solver={"optimizer": "gauss_newton", "tolerance": 1e-7, "steps": 500})"});
  const Result result = solve(problem, {.threads = 1});
  EXPECT_LT(result.estimated_error.value(), 1e-7);
  EXPECT_NEAR(std::log2(result.estimated_error.value() / std::sqrt(result.rel.value())), 0, 1.5);
}

TEST(ChainError, FindsAnErrorThatLiesAtRarePoints) {
  const Settings settings{cube(12), "exact=1", "solver.steps=1", "solver.test_points=100000"};
  const Chain chain(walked_problem(settings));
  // Harmonic, and most of its square lies in a thousandth of the cube.
  for (const char* corner : {"x1*x2*x3*x4*x5*x6*x7*x8*x9*x10*x11*x12",
                             "(1 - x1)*x2*x3*(1 - x4)*x5*x6*x7*(1 - x8)*x9*x10*x11*x12"}) {
    Settings lifted = settings;
    lifted[1] = fmt::format("exact=1 + 30*{}", corner);
    const Problem problem = walked_problem(lifted);
    const double ratio = chain.estimated_error(problem) / chain.true_error(problem);
    EXPECT_GT(ratio, 0.85) << corner;
    EXPECT_LT(ratio, 2) << corner;
  }
}

TEST(ChainError, FollowsTheResidualsIntoACornerThatNoUniformPointReaches) {
  const Chain chain(walked_problem({cube(12), "exact=1", "solver.steps=1"}));
  const Problem lifted = walked_problem({cube(12), "exact=1 + 100*exp(-3*sum(i, x[i]))"});
  const double truth = 100 * std::pow(-std::expm1(-6) / 6, 6);
  EXPECT_NEAR(std::log(chain.estimated_error(lifted) / truth), 0.5, 0.7);
}

TEST(ChainError, FindsAMisfitOnAHoleThatNoWalkMeets) {
  const auto problem_with = [](const char* on_hole) {
    return walked_problem(
        {cube(6), "exact=1", "solver.steps=1",
         R"(domain.holes=[{"type": "ball", "center": [0.5, 0.5, 0.5, 0.5, 0.5, 0.5], "radius": 0.05}])",
         fmt::format(R"(boundary[1]={{"on": "hole1", "type": "navier", "u": {}}})", on_hole)});
  };
  const Chain chain(problem_with("1"));
  // The error is about 4·(0.05/r)⁴, whose mean square is 16·π³·0.05⁶/2.
  EXPECT_NEAR(chain.estimated_error(problem_with("5")) / 1.97e-3, 1.4, 0.5);
}

TEST(ChainError, FindsAFluxThroughAnEdgeThatNoWalkMeets) {
  const auto problem_with = [](const char* slope) {
    return walked_problem(
        {"exact=1", "solver.steps=1",
         R"(domain.holes=[{"type": "ball", "center": [0.3, 0.4], "radius": 1e-5}])",
         fmt::format(R"(boundary[1]={{"on": "hole1", "type": "neumann", "slope": "{}"}})", slope)});
  };
  const Chain chain(problem_with("0"));
  // A unit load at (0.3, 0.4) lifts the square by an rms of 0.094, by its sine series.
  EXPECT_NEAR(std::log(chain.estimated_error(problem_with("1e5/(2*pi)")) / 0.094), 0.2, 0.4);
}

TEST(ChainError, DoesNotOverrateAPeakInACornerSlowly) {
  const Chain chain(walked_problem({cube(20), "exact=1", "solver.steps=1"}));
  const auto error_with = [&](const char* values) {
    return chain.estimated_error(walked_problem({cube(20), "exact=1", values}));
  };
  // Its rms over the cube is 2e-9.
  EXPECT_LT(error_with("boundary[0].u=1 + exp(-3*sum(i, x[i]))/(0.1 + sum(i, x[i]^2))"),
            2 * error_with("boundary[0].u=1") + 1e-6);
}

TEST(ChainError, TellsRoughResidualsOfALateLinkFromSmoothOnesSlowly) {
  const Settings settings{"equation.order=4", "exact=1", "solver.steps=1"};
  const Chain chain(walked_problem(settings));
  const auto ratio_with = [&](const char* exact) {
    Settings changed = settings;
    changed[1] = exact;
    const Problem problem = walked_problem(changed);
    return chain.estimated_error(problem) / chain.true_error(problem);
  };
  EXPECT_NEAR(ratio_with("exact=1 + 0.01*sin(pi*x)*sin(pi*y)"), 1.2, 0.3);
  // The second term adds nothing to the error, but is 400 times the first in the source.
  EXPECT_NEAR(ratio_with("exact=1 + 0.01*sin(pi*x)*sin(pi*y) + 1e-7*sin(9*pi*x)*sin(9*pi*y)"), 1.7,
              0.8);
}

TEST(ChainError, SeesAWrongSlopeOnAClampedEdge) {
  const Chain chain(walked_problem({"equation.order=2"}));
  // The same source and values, with another slope all round.
  const Problem tilted = walked_problem({"equation.order=2", "boundary[0].type=clamped",
                                         "exact=sin(2*x)*exp(y/2) + x*y + 8*x*(1 - x)*y*(1 - y)"});
  EXPECT_NEAR(std::log2(chain.estimated_error(tilted) / chain.true_error(tilted)), 1, 1);
}

TEST(ChainError, IsTheSameOnAnyNumberOfThreads) {
  const Problem problem = walked_problem({"equation.order=2"});
  const Chain chain(problem);
  EXPECT_EQ(chain.estimated_error(problem, 1), chain.estimated_error(problem, 3));
}

TEST(ChainError, MeetsTheNarrowestDataThatAreLeftToIt) {
  const Chain chain(walked_problem({"exact=1"}));
  const auto error_with = [&](const std::string& datum) {
    return chain.estimated_error(walked_problem({"exact=1", datum}));
  };
  EXPECT_LT(error_with("equation.f=0"), 1e-3);
  // A unit load at (0.3, 0.4) lifts the square by an rms of 0.094, by its sine series.
  const double error = error_with("equation.f=400*(abs(x - 0.3) < 0.025)*(abs(y - 0.4) < 0.025)");
  EXPECT_NEAR(std::log(error / 0.094), 0.3, 0.6);
}

TEST(ChainError, IsInfiniteForNetworksThatAreNotFinite) {
  const Problem problem = walked_problem({"solver.steps=1"});
  Chain chain(problem);
  chain.weights.parameters.front() = NAN;
  EXPECT_EQ(chain.estimated_error(problem), INFINITY);
}

}  // namespace
}  // namespace biritz::testing
