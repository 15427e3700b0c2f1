#include "solvers/estimate/linearized/assessment.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>
#include <random>
#include <utility>

#include "solvers/problem/reader.h"

// The answers here are formulas whose errors are known, so nothing is trained.
namespace biritz {
namespace {

using ::testing::AllOf;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;
using Formulas = std::vector<std::string>;

constexpr const char* kUnit = R"("domain": {"type": "box", "min": [0], "max": [1]})";
constexpr const char* kRing =
    R"("domain": {"type": "box", "min": [0], "max": ["2*pi"], "periodic": ["x"]})";
constexpr const char* kSquare = R"("domain": {"type": "box", "min": [0, 0], "max": [1, 1]})";

Problem typed(std::string_view place, std::string_view keys) {
  return read_problem(fmt::format("{{{}, {}}}", place, keys));
}

/// Each field is its formula plus the difference of two equal networks, which lend their tangent
/// space.
TimeWindow answer(const Problem& problem, const Formulas& fields,
                  const std::vector<double>& constants = {}, double start = 0, double end = 0) {
  std::vector<Input> inputs = problem.pde.inputs;
  if (end > start) inputs[problem.pde.space] = {"t", start, end};
  TimeWindow window{problem.pde.has_time ? inputs[problem.pde.space].max : 0};
  ExprVector features;
  for (int axis = 0; axis < std::ssize(inputs); ++axis) {
    const Expr along =
        (coordinate(axis) - inputs[axis].min) / (inputs[axis].max - inputs[axis].min);
    const Expr angle = 2 * std::numbers::pi * along;
    features.push_back(inputs[axis].is_periodic ? cos(angle) : 2 * along - 1);
    if (inputs[axis].is_periodic) features.push_back(sin(angle));
  }
  const auto add_network = [&](const Network& network) {
    const Weights own = initial_weights({network}, 1);
    window.weights.networks.push_back(network);
    std::ranges::copy(own.parameters, std::back_inserter(window.weights.parameters));
    return network;
  };
  const auto output = [&] {
    return value(add_network({static_cast<int>(features.size()), {6, 6, 6}}), features);
  };
  for (const std::string& formula : fields) {
    window.ansatz.fields.push_back(read_expression(problem, formula) + (output() - output()));
  }
  for (const double constant : constants) {
    window.ansatz.parameters.push_back(constant + value(add_network(Network::scalar())));
  }
  return window;
}

Assessment assessed(const Problem& problem, const Formulas& fields,
                    const std::vector<double>& constants = {}) {
  return assess(problem, {{answer(problem, fields, constants)}}, {.threads = 1, .tolerance = 1e-3});
}

auto is_honest_about(double error) { return AllOf(Ge(error), Le(5 * error)); }

TEST(Assessment, FindsASmoothErrorOfAnySizeInAnyUnits) {
  for (const double size : {1e-9, 1e6}) {
    for (const double error : {1e-2, 1e-9}) {
      const Problem problem =
          typed(kSquare, fmt::format(R"j("equation": "lap(u) + u^2/{0} = {0}*(x + y)^2",
          "boundary": [{{"condition": "u = {0}*(x + y)"}}])j",
                                     size));
      const Assessment found =
          assessed(problem, {fmt::format("{}*(x + y + {}*sin(pi*x)*sin(pi*y))", size, error)});
      EXPECT_THAT(found.error / (error * 0.5 / std::sqrt(7.0 / 6)), AllOf(Ge(1), Le(2)))
          << size << ' ' << error;
      EXPECT_FALSE(found.is_final);
    }
  }
}

TEST(Assessment, JudgesASmallChangeOnALargeConstantByItself) {
  const Problem problem = typed(kUnit, R"("fields": ["T"], "equation": "T_xx = 0",
      "boundary": [{"condition": "T = 293 + x"}])");
  const Assessment found = assessed(problem, {"293 + x + 0.02*sin(pi*x)"});
  EXPECT_LT(found.error, 1e-3);
  EXPECT_THAT(found.error_of_variation, is_honest_about(0.02 * std::sqrt(6)));
  EXPECT_GT(found.worst_error(), 1e-3);
  EXPECT_THAT(found.shortfall(1e-3), HasSubstr("in the variation of T, which is over 0.01"));
}

TEST(Assessment, JudgesASmallFieldByItselfUnlessItMayBeZero) {
  const auto worst_error = [](double size, double error) {
    const Problem problem = typed(kUnit, fmt::format(R"("fields": ["p", "v"],
        "equation": ["p_xx = 0", "v_xx = 0"], "boundary": [{{"condition": ["p = 1e5*x", "v = {}*x"]}}])",
                                                     size));
    return assessed(problem, {"1e5*x", fmt::format("{}*x + {}*sin(pi*x)", size, error)})
        .worst_error();
  };
  EXPECT_GT(worst_error(1, 0.02), 1e-3);
  EXPECT_LT(worst_error(1, 1e-4), 1e-3);
  EXPECT_LT(worst_error(0, 1e-4), 1e-3);
  EXPECT_GT(worst_error(1, 5), 1e-3);
}

TEST(Assessment, DoesNotTakeAFieldThatIsWhollyWrongForAConstant) {
  const Problem unbalanced = typed(kUnit, R"("fields": ["T"], "equation": "T_x = 0.1",
      "boundary": [{"condition": "T = 300"}])");
  EXPECT_GT(assessed(unbalanced, {"300"}).worst_error(), 0.01);
  const Problem even = typed(kUnit, R"("fields": ["T"], "equation": "T_x = 0",
      "boundary": [{"condition": "T = 300"}])");
  EXPECT_LT(assessed(even, {"300 + 1e-4*x"}).worst_error(), 1e-3);
}

TEST(Assessment, FindsANarrowFrontInTheWrongPlace) {
  for (const double place : {0.23, 0.37, 0.58, 0.71}) {
    const Problem problem =
        typed(kUnit, fmt::format(R"("equation": "1e-10*u_xx + 2*(x - {})*u_x = 0",
            "boundary": [{{"condition": "u = 2*x - 1"}}])",
                                 place));
    // A network that has made a front can also move it.
    const auto estimate_for = [&](double widths_off) {
      TimeWindow window = answer(problem, {"0"}, {widths_off});
      const Expr shift = std::exchange(window.ansatz.parameters, {}).front();
      Expr& field = window.ansatz.fields.front();
      field = field + operation(Op::erf, {(coordinate(0) - place) / 2e-5 - shift});
      return assess(problem, {{window}}, {.threads = 1, .tolerance = 1e-3}).error;
    };
    EXPECT_THAT(estimate_for(0.25), AllOf(Ge(1.4e-3), Le(7e-3)));  // The true error is 1.4e-3.
    EXPECT_GT(estimate_for(1.5), 1e-3);
  }
}

TEST(Assessment, SeesThatOneEquationRepeatsAnother) {
  const auto assessed_with = [](std::string_view second) {
    return assessed(typed(R"("time": [0, 1])",
                          fmt::format(R"("fields": ["u", "v"], "initial": ["u = 0", "v = 0"],
                              "equation": ["u_t + v_t = 2", "{}"])",
                                      second)),
                    {"t", "t"});
  };
  EXPECT_THAT(assessed_with("2*u_t + 2*v_t = 4").cause, HasSubstr("follow from the others"));
  EXPECT_LT(assessed_with("2*u_t + v_t = 3").error, 1e-3);
}

TEST(Assessment, AllowsAFewValuesToBeNoisierThanUsual) {
  const auto assessed_with = [](double misfit) {
    const Problem problem =
        typed(R"("time": [0, 1])", fmt::format(R"("parameters": {{"c": 1}},
        "equation": "u_t = c", "initial": "u = 0",
        "data": [{{"t": [0.5, 0.5, 1, 1], "u": [{}, {}, {}, {}], "noise": 0.01}}])",
                                               0.5 + misfit, 0.5 - misfit, 1 + misfit, 1 - misfit));
    return assessed(problem, {"t"}, {1});
  };
  const Assessment unlucky = assessed_with(0.015);
  EXPECT_LT(unlucky.error, 1.2 * unlucky.error_from_noise);
  const Assessment understated = assessed_with(0.05);
  EXPECT_GT(understated.error, 3 * understated.error_from_noise);
  EXPECT_THAT(understated.cause, HasSubstr("larger than stated"));
}

TEST(Assessment, SaysThatAnEigenfunctionWithNoSizeIsZero) {
  const Problem problem = typed(kUnit, R"("parameters": {"k": 8}, "equation": "-u_xx = k*u",
      "boundary": [{"condition": "u = 0"}])");
  const Assessment found = assessed(problem, {"1e-6*sin(pi*x)"}, {8});
  EXPECT_THAT(found.cause, HasSubstr("The answer is 0"));
  EXPECT_TRUE(found.is_final);
}

TEST(Assessment, SeesAFastWaveThatHasFaded) {
  const Problem problem = typed(
      kRing,
      R"j("time": [0, 1], "equation": "u_t + 100*u_x = 0", "initial": "u = 1 + sin(x)/100")j");
  const Assessment found = assessed(problem, {"1 + exp(-10*t)*sin(x - 100*t)/100"});
  EXPECT_THAT(found.error, is_honest_about(0.0065));
  EXPECT_THAT(found.cause, HasSubstr("stuck is equation (u_t + 100*u_x = 0)"));
}

TEST(Assessment, SeesARippleThatTheNetworksCannotHold) {
  const Problem problem =
      typed(kRing,
            R"j("time": [0, 1], "equation": "u_t + u_x = 0", "initial": "u = 1 + sin(40*x)/100")j");
  const Assessment found = assessed(problem, {"1"});
  EXPECT_THAT(found.error, is_honest_about(0.007));
  EXPECT_THAT(found.cause, HasSubstr("stuck is initial"));
}

TEST(Assessment, CarriesAGrowingErrorThroughTheWindows) {
  const Problem problem =
      typed(R"("time": [0, 12])", R"j("equation": "u_t = u - 1", "initial": "u = 1")j");
  std::vector<TimeWindow> windows;
  windows.reserve(6);
  for (int start = 0; start < 12; start += 2) {
    windows.push_back(answer(problem, {"1 + 1e-8*exp(t)"}, {}, start, start + 2));
  }
  const Assessment found = assess(problem, windows, {.threads = 1});
  EXPECT_THAT(found.error, is_honest_about(1e-8 * std::exp(12) / std::sqrt(24)));
}

TEST(Assessment, DoesNotPassZeroForASolutionThatGrowsFromATinyStart) {
  const Problem problem =
      typed(R"("time": [0, 30])", R"j("equation": "u_t = u*(1 - u)", "initial": "u = 1e-9")j");
  EXPECT_GE(assessed(problem, {"1e-9*exp(-t)"}).error, 1);
}

TEST(Assessment, AmplifiesAResidualNearAResonance) {
  const Problem problem = typed(
      kUnit,
      R"j("equation": "u_xx + 1.001*pi^2*u = 1.001*pi^2", "boundary": [{"condition": "u = 1"}])j");
  const Assessment found = assessed(problem, {"1 + sin(pi*x)/100"});
  EXPECT_THAT(found.error, is_honest_about(0.007));
  EXPECT_FALSE(found.is_final);
}

void expect_undetermined(const Assessment& found, const char* unknown, const char* cure) {
  EXPECT_GE(found.error, 1);
  EXPECT_TRUE(found.is_final);
  EXPECT_THAT(found.cause, AllOf(HasSubstr(fmt::format("determine {}", unknown)), HasSubstr(cure)));
}

TEST(Assessment, DoesNotPassOneOfManySolutions) {
  expect_undetermined(
      assessed(
          typed(kUnit,
                R"j("equation": "u_xx + pi^2*u = pi^2", "boundary": [{"condition": "u = 1"}])j"),
          {"1"}),
      "u", "resonance");
  expect_undetermined(
      assessed(typed(kUnit, R"j("time": [0, 1], "equation": "u_t = u_xx", "initial": "u = x",
      "boundary": [{"on": "xmin", "condition": "u = 0"}])j"),
               {"x"}),
      "u", "no condition on xmax");
  expect_undetermined(
      assessed(typed(kUnit, R"j("fields": ["u", "p"], "equation": ["p_x = u_xx", "u_x = 0"],
      "boundary": [{"condition": "u = 1"}])j"),
               {"1", "3"}),
      "p", "constraint");
  expect_undetermined(assessed(typed(R"("time": [0, 1])",
                                     R"j("parameters": {"a": 1, "b": 2}, "equation": "u_t = a + b",
      "initial": "u = 0", "data": [{"t": [0.5, 1], "u": [1.5, 3]}])j"),
                               {"3*t"}, {1, 2}),
                      "", "data");
}

TEST(Assessment, DoesNotTakeDataForAnInitialRate) {
  expect_undetermined(
      assessed(typed(R"("time": [0, 1])", R"j("equation": "u_tt = 0", "initial": "u = 1",
      "data": [{"t": [0], "u": [1]}])j"),
               {"1 + t"}),
      "u", "data");
}

TEST(Assessment, FindsAMissingConditionBesideFunctionsThatHaveNoEquation) {
  const Problem problem = typed(kSquare, R"j("fields": ["a(x)", "b(y)", "u"],
      "equation": "lap(u) = a + b")j");
  EXPECT_GE(assessed(problem, {"0", "0", "x"}).error, 1);
}

TEST(Assessment, JudgesAConstantThatIsZeroByTheSizeOfItsEquation) {
  const Problem problem = typed(kUnit, R"j("parameters": {"c": 0}, "equation": "u_xx = 2 + c",
      "boundary": [{"condition": "u = x"}], "constraints": [{"at": [0.5], "condition": "u = 0.25"}])j");
  EXPECT_LT(assessed(problem, {"x^2"}, {1e-9}).worst_error(), 1e-6);
  EXPECT_GT(assessed(problem, {"x^2"}, {0.1}).worst_error(), 1e-2);
}

TEST(Assessment, FindsAMissingConditionThatHoldsOnlyAThinLayer) {
  for (const char* equation : {"u_t = 1e-4*u_xx", "u_t = 0.01*u_x"}) {
    const Problem problem =
        typed(kUnit, fmt::format(R"j("time": [0, 1], "equation": "{}", "initial": "u = 1",
        "boundary": [{{"on": "xmin", "condition": "u = 1"}}])j",
                                 equation));
    expect_undetermined(assessed(problem, {"1"}), "u", "no condition on xmax");
  }
  const Problem with_gap = typed(kSquare, R"j("equation": "lap(u) + u_x = 1", "boundary": [
      {"on": "ymin", "where": "x > 0.1", "condition": "u = x"}, {"on": ["xmin", "xmax", "ymax"], "condition": "u = x"}])j");
  expect_undetermined(assessed(with_gap, {"x"}), "u", "no condition on ymin");
}

TEST(Assessment, PassesOpenEndsWhereTheDiffusionVanishesOrBothConditionsLieOpposite) {
  const Problem degenerate =
      typed(kUnit, R"j("equation": "diff(x*(1 - x)*u_x, x) - u = 1 - 3*x")j");
  EXPECT_LT(assessed(degenerate, {"x"}).error, 1e-9);
  const Problem marching = typed(
      kUnit,
      R"j("equation": "u_xx = u", "boundary": [{"on": "xmin", "condition": ["u = 1", "u_x = 1"]}])j");
  EXPECT_LT(assessed(marching, {"exp(x)"}).error, 1e-9);
}

TEST(Assessment, PassesAnOutflowThatNeedsNoCondition) {
  const Problem problem =
      typed(kUnit, R"j("time": [0, 1], "equation": "u_t + u_x = 0", "initial": "u = sin(x)",
      "boundary": [{"on": "xmin", "condition": "u = -sin(t)"}])j");
  EXPECT_LT(assessed(problem, {"sin(x - t)"}).error, 1e-9);
}

TEST(Assessment, DoesNotPassTheBestFitToAProblemWithNoSolution) {
  const Problem problem = typed(
      kUnit, R"j("equation": "u_xx = 0.02 - pi^2*cos(pi*x)", "boundary": [{"condition": "u_n = 0"}],
      "constraints": [{"condition": "mean(u) = 0"}])j");
  EXPECT_GT(assessed(problem, {"cos(pi*x)"}).error, 1e-3);
}

TEST(Assessment, NamesAJumpUnderADerivativeButNoKink) {
  const auto with = [](const char* conductivity, const char* u) {
    return assessed(
        typed(kUnit,
              fmt::format(
                  R"j("equation": "diff({}*u_x, x) = 0", "boundary": [{{"condition": "u = {}"}}])j",
                  conductivity, u)),
        {u});
  };
  const Assessment found = with("if(x < 0.3, 1, 10)", "x");
  EXPECT_GT(found.error, 0.3);
  EXPECT_TRUE(found.is_final);
  EXPECT_THAT(found.cause, HasSubstr("jumps near x = 0.3"));
  EXPECT_LT(with("if(x < 0.3, 1, x + 0.7)", "1").error, 1e-3);
}

TEST(Assessment, CountsAHingedCornerThatKeepsItsSlopeUnlessRoundingIsHarmlessSlowly) {
  // The answer has no residual but a faint one along the top, whose corner is at (0.5, height).
  const auto with = [](double height, std::string_view moment) {
    return assessed(
        typed(fmt::format(R"("domain": {{"type": "polygon", "smooth": false,
                  "vertices": [[0, 0], [1, 0], [1, 1], [0.5, {}], [0, 1]]}})",
                          height),
              fmt::format(R"j("equation": "lap(lap(u)) + u = (4*pi^4 + 1)*sin(pi*x)*sin(pi*y)",
                  "boundary": [{{"condition": ["u = 0", "{} = 0"]}}])j",
                          moment)),
        {"sin(pi*x)*sin(pi*y)"});
  };
  const Assessment convex = with(1.002, "u_nn");
  const Assessment navier = with(1.002, "lap(u)");
  EXPECT_GT(convex.error, navier.error + 1e-3);
  EXPECT_GT(with(0.998, "lap(u)").error, navier.error + 5e-3);
  EXPECT_LT(with(1, "u_nn").error, 1e-9);
}

TEST(Assessment, NamesASourceOrAStartThatNoPointMeets) {
  const auto with = [](const char* source, const char* start) {
    return assessed(
        typed(kUnit, fmt::format(
                         R"j("time": [0, 1], "equation": "u_t = u_xx + {}", "initial": "u = 1 + {}",
        "boundary": [{{"condition": "u = 1"}}])j",
                         source, start)),
        {"1"});
  };
  for (const Assessment& found : {with("1e7*(x > 0.3) - 1e7*(x > 0.3000001)", "0"),
                                  with("0", "1e7*exp(-1e14*(x - 0.3)^2)")}) {
    EXPECT_GT(found.error, 0.1);
    EXPECT_TRUE(found.is_final);
    EXPECT_THAT(found.cause, HasSubstr("near x = 0.3"));
  }
}

TEST(Assessment, SeesAMisfitOnAHoleThatNoPointMeets) {
  const Problem problem = typed(
      R"("domain": {"type": "ball", "center": [0, 0], "radius": 1,
      "holes": [{"type": "ball", "center": [0, 0], "radius": 1e-7}]})",
      R"j("equation": "lap(u) + 0.01*u = 0.01*(1 - x^2 - y^2) - 4", "boundary": [{"condition": "u = 0"}])j");
  const Assessment found = assessed(problem, {"1 - x^2 - y^2"});
  // The error is about log(r)/log(1e-7).
  EXPECT_GT(found.error, 0.076);
}

TEST(Assessment, GivesAConstantTheDeviationOfARegression) {
  constexpr int kCount = 400;
  constexpr double kNoise = 0.1;
  std::mt19937 random(1);
  std::vector<double> times;
  std::vector<double> values;
  double squares = 0;
  double products = 0;
  for (int i = 1; i <= kCount; ++i) {
    const double t = times.emplace_back(static_cast<double>(i) / kCount);
    products += t * values.emplace_back(std::normal_distribution(2 * t, kNoise)(random));
    squares += t * t;
  }
  const Problem problem =
      typed(R"("time": [0, 1])",
            fmt::format(R"j("parameters": {{"c": 1}}, "equation": "u_t = c", "initial": "u = 0",
      "data": [{{"t": [{}], "u": [{}], "noise": {}}}])j",
                        fmt::join(times, ", "), fmt::join(values, ", "), kNoise));
  const double slope = products / squares;
  const Assessment found = assessed(problem, {fmt::format("{}*t", slope)}, {slope});
  const double deviation = kNoise / std::sqrt(squares);
  EXPECT_NEAR(found.deviations.at(0) / deviation, 1.1, 0.15);
  EXPECT_THAT(found.error, is_honest_about(deviation / 2));
  EXPECT_TRUE(found.is_final);
  EXPECT_THAT(found.cause, HasSubstr("noise"));
}

TEST(Assessment, IsInfiniteForAnAnswerThatIsNotFinite) {
  const Problem problem =
      typed(kUnit, R"j("equation": "u_xx = sqrt(u)", "boundary": [{"condition": "u = 1"}])j");
  EXPECT_EQ(assessed(problem, {"x - 0.5"}).error, INFINITY);
}

}  // namespace
}  // namespace biritz
