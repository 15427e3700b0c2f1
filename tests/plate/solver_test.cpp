#include <gmock/gmock.h>

#include <numbers>
#include <random>

#include "engine/cuda/cuda.h"
#include "engine/linalg/qr.h"
#include "solvers/fundamental/boundary/wedge.h"
#include "tests/plate/solved.h"

namespace biritz::testing {
namespace {

using std::numbers::pi;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// At the centre of the simply supported unit square, from Lévy's series.
constexpr double kUnderUniformLoad = 0.00406235266;
constexpr double kUnderUnitForce = 0.011600840;

struct Manufactured {
  const char* name;
  std::string_view domain;
  std::string_view equation;
  std::string_view boundary;
  std::string_view exact;
};

void PrintTo(const Manufactured& given, std::ostream* out) { *out << given.name; }

constexpr std::string_view kPoisson = R"("type": "poisson")";
constexpr std::string_view kBiharmonic = R"("type": "biharmonic")";
constexpr std::string_view kPlate = R"("type": "plate", "rigidity": 2, "poisson_ratio": 0.2)";
constexpr std::string_view kOnSoil = R"("type": "plate", "rigidity": 2, "foundation": 300)";
constexpr std::string_view kSmooth = "exp(x/2)*sin(2*y + 0.3) + x^3*y";
constexpr std::string_view kUnitCube = R"({"type": "box", "min": [0, 0, 0], "max": [1, 1, 1]})";
constexpr std::string_view kUnitBall = R"({"type": "ball", "center": [0, 0, 0], "radius": 1})";

constexpr std::array<Manufactured, 14> kManufactured{{
    {"EveryEdgeKind", kLShape, kPlate,
     R"({"on": "edge3", "type": "clamped"}, {"on": "edge4", "type": "simply_supported"},
        {"on": "edge5", "type": "guided"}, {"type": "free"})",
     kSmooth},
    {"ElasticEllipse", R"({"type": "ellipse", "center": [0, 0], "radii": [2, 1]})", kPlate,
     R"({"type": "elastic", "stiffness": "2.5 + x", "rotational_stiffness": 3})", kSmooth},
    {"FreeOnFoundationWithEllipticHole",
     R"({"type": "box", "min": [0, 0], "max": [1, 1],
         "holes": [{"type": "ellipse", "center": [0.4, 0.5], "radii": [0.2, 0.12]}]})",
     kOnSoil, R"({"type": "free"})", kSmooth},
    {"Navier", kLShape, kBiharmonic, R"({"type": "navier"})", kSmooth},
    {"Waves", kUnitSquare, kBiharmonic, kClamped, "sin(20*x)*cos(17*y)"},
    {"PeakOnAnEdge", kUnitSquare, kPlate, kCantilever, "exp(-400*((x - 0.6)^2 + y^2))"},
    {"LoadSingularInAHole",
     R"({"type": "ball", "center": [0, 0], "radius": 1, "holes": [{"type": "ball", "center": [0, 0], "radius": 0.3}]})",
     kBiharmonic, kClamped, "hypot(x, y)"},
    {"MixedPoisson", kLShape, kPoisson,
     R"({"on": "edge1", "type": "neumann"}, {"on": "edge3", "type": "dirichlet"}, {"type": "robin", "coefficient": 2})",
     kSmooth},
    {"ReentrantPoisson", kLShape, kPoisson, R"({"type": "dirichlet"})",
     "(x^2 + y^2)^(1/3)*sin(2/3*mod(atan2(y, x), 2*pi))"},
    {"BeamOnSprings", kUnitBeam, kOnSoil,
     R"({"on": "xmin", "type": "guided"}, {"type": "elastic", "stiffness": 5, "rotational_stiffness": 1})",
     "exp(x)*sin(9*x)"},
    {"Rod", kUnitBeam, kPoisson,
     R"({"on": "xmin", "type": "neumann"}, {"type": "robin", "coefficient": 1})", "sin(40*x)"},
    {"Cube", kUnitCube, kPoisson, R"({"on": "xmin", "type": "dirichlet"}, {"type": "neumann"})",
     "exp(x/2)*sin(y + z)"},
    {"Shell",
     R"({"type": "ball", "center": [0, 0, 0], "radius": 1, "holes": [{"type": "ball", "center": [0, 0, 0], "radius": 0.4}]})",
     kPoisson, R"({"on": "outer", "type": "robin", "coefficient": 2}, {"type": "dirichlet"})",
     "1/hypot(x, y, z) + x*y^2"},
    {"ClampedBall", kUnitBall, kBiharmonic, kClamped, "cos(x + y/2)*(2 + z)"},
}};

class ManufacturedSolution : public ::testing::TestWithParam<Manufactured> {};

TEST_P(ManufacturedSolution, IsFoundWithAnHonestEstimate) {
  const auto& [name, domain, equation, boundary, exact] = GetParam();
  const Solved solved(
      problem_text(domain, equation, boundary, fmt::format(R"("exact": "{}")", exact)));
  ASSERT_TRUE(solved.converged()) << solved.result.reason;
  const int dimension = solved.problem.dimension();
  const double error =
      solved.error_against(Evaluator({*solved.problem.exact}, dimension)(solved.test_points(), 1));
  EXPECT_LT(error, dimension < 3 ? 1e-6 : 1e-5);
  solved.expect_honest(error);
}

INSTANTIATE_TEST_SUITE_P(All, ManufacturedSolution, ::testing::ValuesIn(kManufactured),
                         [](const auto& test) { return test.param.name; });

void expect_deflection(const std::string& text, const Point& at, double expected,
                       double tolerance = 1e-6) {
  const Solved solved(text);
  EXPECT_TRUE(solved.converged()) << text << '\n' << solved.result.reason;
  EXPECT_NEAR(solved.u(at) / expected, 1, tolerance) << text;
}

void expect_centre(std::string_view loads, double expected, double tolerance = 1e-6) {
  expect_deflection(plate_text(kUnitSquare, loads, kSupported), {0.5, 0.5}, expected, tolerance);
}

TEST(PatchLoads, MayReachTheEdgesSlowly) {
  expect_centre(R"("load": "x < 0.5")", kUnderUniformLoad / 2);
  expect_centre(R"j("load": "if(x > y, 3, -1)")j", kUnderUniformLoad);
  expect_centre(
      R"("patch_loads": [{"region": {"type": "box", "min": [0, 0], "max": [0.5, 1]}, "load": "y"}])",
      kUnderUniformLoad / 4);
  expect_centre(R"j("foundation": 5000, "load": "(x < 0.5)*sin(pi*x)*sin(pi*y)")j",
                0.5 / (4 * std::pow(pi, 4) + 5000));
}

TEST(PatchLoads, MayBeRoundOrTiny) {
  // A clamped disc under a central patch of radius b: P(4 − 3b² + 4b² log b)/64π.
  const double expected = 0.09 * (4 - 0.27 + 0.36 * std::log(0.3)) / 64;
  for (
      const char* loads :
      {R"("load": "x^2 + y^2 < 0.09")", R"j("load": "1 - (hypot(x, y) >= 0.3)")j",
       R"("patch_loads": [{"region": {"type": "ball", "center": [0, 0], "radius": 0.3}, "load": 1}])"}) {
    expect_deflection(plate_text(kUnitDisc, loads, kClamped), {0, 0}, expected);
  }
  expect_centre(R"j("load": "1e10*(abs(x - 0.5) < 5e-6)*(abs(y - 0.5) < 5e-6)")j", kUnderUnitForce);
}

TEST(PatchLoads, MayBeTypedInManyWays) {
  for (const char* load :
       {"25*(0.4 < x < 0.6)*(0.4 < y < 0.6)", "25*(max(abs(x - 0.5), abs(y - 0.5)) <= 0.1)",
        "25*((x - 0.5)^2 < 0.01)*(1 - ((y - 0.5)^2 > 0.01))"}) {
    expect_centre(fmt::format(R"("load": "{}")", load), 0.01086406);
  }
}

TEST(PatchLoads, MayBeRings) {
  const double expected =
      Solved(plate_text(kUnitDisc, R"("load": "0.499 < hypot(x, y) < 0.501")", kClamped)).u({0, 0});
  for (const char* load : {"abs(hypot(x, y) - 0.5) < 0.001", "0.002 > abs(1 - 2*hypot(x, y))"}) {
    expect_deflection(plate_text(kUnitDisc, fmt::format(R"("load": "{}")", load), kClamped), {0, 0},
                      expected);
  }
}

TEST(PatchLoads, NearTheLimitOfRoundingAreRightOrReported) {
  const double expected =
      Solved(
          plate_text(kUnitSquare, R"("point_loads": [{"at": [0.3, 0.4], "force": 1}])", kSupported))
          .u({0.5, 0.5});
  for (const double side : {1e-6, 1e-8, 1e-10, 1e-13}) {
    const Solved solved(plate_text(
        kUnitSquare,
        fmt::format(R"j("load": "(abs(x - 0.3) < {0}/2)*(abs(y - 0.4) < {0}/2)/{0}^2")j", side),
        kSupported));
    EXPECT_LE(std::abs(solved.u({0.5, 0.5}) / expected - 1),
              3 * solved.result.estimated_error.value())
        << side;
    EXPECT_TRUE(solved.converged() || side < 1e-6);
  }
}

TEST(PeakedLoads, MatchNaviersSeries) {
  constexpr double kWidth = 0.02;
  double expected = 0;
  for (int m = 1; m < 200; m += 2) {
    for (int n = 1; n < 200; n += 2) {
      const double square = pi * pi * (m * m + n * n);
      expected += 4 * std::exp(-square * kWidth * kWidth / 4) / (square * square);
    }
  }
  expect_centre(R"j("load": "exp(-((x - 0.5)^2 + (y - 0.5)^2)/0.02^2)/(pi*0.02^2)")j", expected);
}

TEST(Beams, TakePatchesPeaksAndFoundations) {
  expect_deflection(
      plate_text(
          kUnitBeam,
          R"("patch_loads": [{"region": {"type": "box", "min": [0], "max": [0.5]}, "load": 1}])",
          kSupported),
      {0.5}, 5.0 / 768);
  expect_deflection(
      plate_text(kUnitBeam, R"j("load": "exp(-(x - 0.5)^2/1e-12)/sqrt(pi*1e-12)")j", kSupported),
      {0.5}, 1.0 / 48);
  // An endless beam sinks by Pβ/2k, where 4β⁴ = k.
  expect_deflection(
      plate_text(kUnitBeam, R"("foundation": 4e8, "point_loads": [{"at": [0.5], "force": 1}])",
                 R"({"type": "free"})"),
      {0.5}, 100 / 8e8);
}

TEST(Supports, ReachTheirLimits) {
  expect_centre(R"("load": 1, "foundation": 1e-9)", kUnderUniformLoad);
  // Hertz's floating plate.
  expect_deflection(
      plate_text(kUnitSquare,
                 R"("foundation": 1e6, "point_loads": [{"at": [0.5, 0.5], "force": 1}])",
                 R"({"type": "free"})"),
      {0.5, 0.5}, 1 / 8e3);
  expect_deflection(
      plate_text(kUnitSquare, R"("load": 1)", R"({"type": "elastic", "stiffness": 1e12})"),
      {0.5, 0.5}, kUnderUniformLoad);
  // Pure twist.
  expect_deflection(
      plate_text(kUnitSquare, R"("point_loads": [{"at": [1, 1], "force": 1}])",
                 R"({"on": ["xmin", "ymin"], "type": "simply_supported"}, {"type": "free"})"),
      {1, 1}, 1 / 1.4);
}

TEST(Corners, GiveTheSolutionOfFiniteEnergy) {
  expect_deflection(
      problem_text(kLShape, R"("type": "biharmonic", "f": 1)", R"({"type": "navier"})"),
      {-0.5, 0.5}, 0.00873924, 2e-6);
  // From extrapolated Morley elements, which are good to 5e-5.
  expect_deflection(
      plate_text(
          R"({"type": "box", "min": [0, 0], "max": [1, 1], "holes": [{"type": "box", "min": [0.3, 0.3], "max": [0.7, 0.7]}]})",
          R"("load": 1)", R"({"on": "hole1", "type": "free"}, {"type": "simply_supported"})"),
      {0.3, 0.5}, 0.00408243, 5e-5);
}

TEST(Corners, HaveWilliamsExponents) {
  const auto lowest = [](double angle) {
    const fundamental::Support clamped{true, true};
    return std::ranges::min(fundamental::wedge_exponents(true, clamped, clamped, angle), {},
                            [](fundamental::Complex power) { return power.real(); });
  };
  EXPECT_LT(std::abs(lowest(1.5 * pi) - 1.5444837368), 1e-8);
  EXPECT_LT(std::abs(lowest(0.5 * pi) - fundamental::Complex(3.7395933563, 1.1190245343)), 1e-8);
}

TEST(BoundaryData, MayJump) {
  expect_deflection(problem_text(kUnitSquare, kPoisson, R"({"type": "dirichlet", "u": "y == 1"})"),
                    {0.5, 0.5}, 0.25);
  // The centre has the mean of the boundary's values.
  expect_deflection(problem_text(kUnitDisc, kPoisson, R"({"type": "dirichlet", "u": "y > 0"})"),
                    {0, 0}, 0.5);
  expect_deflection(problem_text(kUnitDisc, kPoisson,
                                 R"j({"type": "dirichlet", "u": "(x > 0)*(abs(y) < 5e-3)"})j"),
                    {0, 0}, std::asin(5e-3) / pi);
}

TEST(BoundaryData, NeedAGradientOnlyAlongTheBoundary) {
  const auto with_value = [](const char* value) {
    return problem_text(kUnitSquare, kPoisson,
                        fmt::format(R"({{"type": "dirichlet", "u": "{}"}})", value));
  };
  // The imaginary part of sqrt(x + 0.1 + iy), and x.
  expect_deflection(with_value("sqrt((hypot(x + 0.1, y) - (x + 0.1))/2)"), {0.2, 0.4},
                    std::sqrt(0.1));
  expect_deflection(with_value("x + sqrt(x*(1 - x)*y*(1 - y))"), {0.3, 0.4}, 0.3);
}

TEST(Trust, ALoadThatCannotBeMetIsReportedSlowly) {
  // Each carries a force of about 1 where no random point would land.
  for (const char* load : {"1 + exp(-((x - 0.37)^2 + (y - 0.61)^2)/1e-10)/(pi*1e-10)",
                           "1 + 1e7*(abs(y - 0.5 - 0.1*sin(5*x)) < 5e-8)"}) {
    const Solved solved(plate_text(kUnitSquare, fmt::format(R"("load": "{}")", load), kSupported));
    EXPECT_EQ(solved.result.outcome, Outcome::not_converged) << load;
    EXPECT_THAT(solved.result.reason, HasSubstr("load"));
    EXPECT_GT(solved.result.estimated_error.value(), 0.3);
  }
}

TEST(Trust, ASpeckOfDataOnAFaceIsNotMissedSlowly) {
  const auto two_levels = [](const Progress& progress) { return progress.step < 2; };
  for (
      const char* boundary :
      {R"j({"type": "dirichlet", "u": "(abs(x - 0.37) < 1e-3)*(abs(y - 0.61) < 1e-3)"})j",
       R"j({"type": "dirichlet", "u": "1 + exp(-((x - 0.37)^2 + (y - 0.61)^2 + z^2)/1e-8)"})j",
       R"j({"type": "dirichlet", "u": "1 + exp(-(hypot(x, y, z) - 0.3)^2/1e-20)"})j",
       R"j({"on": "zmin", "type": "neumann", "slope": "1e4*exp(-((x - 0.37)^2 + (y - 0.61)^2)/1e-8)"},
            {"type": "dirichlet", "u": 1})j"}) {
    const Problem problem = read_problem(problem_text(kUnitCube, kPoisson, boundary));
    const Result result = solve(problem, {.threads = 1, .on_progress = two_levels});
    EXPECT_GT(result.estimated_error.value(), 0.3) << boundary;
  }
}

TEST(Trust, AHotSpotOnAWarmBallIsReported) {
  const Solved solved(problem_text(
      kUnitBall, kPoisson,
      R"j({"type": "dirichlet", "u": "293 + 100*exp(-(x^2 + y^2 + (z - 1)^2)/0.002^2)"})j"));
  EXPECT_EQ(solved.result.outcome, Outcome::not_converged);
  EXPECT_THAT(solved.result.reason, HasSubstr("small feature"));
  solved.expect_honest(std::abs(solved.u({0, 0, 1}) - 393) / 293);
}

TEST(Trust, ASmallSourceInAWarmBallIsReported) {
  // A source of height h and width w raises u by hw²/2.
  const Solved solved(
      problem_text(kUnitBall, R"j("type": "poisson", "f": "2e10*exp(-(x^2 + y^2 + z^2)/1e-10)")j",
                   R"({"type": "dirichlet", "u": 293})"));
  EXPECT_EQ(solved.result.outcome, Outcome::not_converged);
  EXPECT_THAT(solved.result.reason, HasSubstr("load"));
  solved.expect_honest(std::abs(solved.u({0, 0, 0}) - 294) / 293);
}

TEST(Trust, NoLoadGivesExactlyZero) {
  const Solved solved(
      plate_text(kUnitSquare, R"("point_loads": [{"at": [0, 0.3], "force": 2}])", kClamped));
  EXPECT_TRUE(solved.converged());
  EXPECT_EQ(solved.u({0.5, 0.5}), 0);
  EXPECT_DOUBLE_EQ(solved.summary().total_reaction, 2);
}

TEST(Trust, HoldsAtAnySizeOfLoad) {
  expect_centre(R"("load": 1e-170)", 1e-170 * kUnderUniformLoad);
  expect_centre(R"("load": 1e170)", 1e170 * kUnderUniformLoad);
}

TEST(Trust, TheEstimateIgnoresExact) {
  const std::string text =
      plate_text(kUnitSquare, R"("load": 1)", R"({"type": "clamped", "u": 0, "slope": 0})");
  const Solved misled(text, {"exact=x"});
  EXPECT_EQ(misled.result.estimated_error, Solved(text).result.estimated_error);
  EXPECT_GT(misled.result.rel.value(), 0.9);
}

TEST(Stopping, AToleranceOutOfReachGivesTheBestAnswer) {
  const Solved solved(plate_text(kUnitDisc, R"("load": 1)", kClamped), {"solver.tolerance=1e-18"});
  EXPECT_EQ(solved.result.outcome, Outcome::not_converged);
  EXPECT_THAT(solved.result.reason, HasSubstr("above the tolerance"));
  EXPECT_NEAR(solved.u({0, 0}), 1.0 / 64, 1e-13);
}

TEST(Stopping, TimeRunsOutAfterTheFirstLevel) {
  const Solved solved(plate_text(kUnitSquare, R"("load": 1)", kSupported),
                      {"solver.max_seconds=1e-9"});
  EXPECT_EQ(solved.result.outcome, Outcome::not_converged);
  EXPECT_THAT(solved.result.reason, HasSubstr("max_seconds"));
  EXPECT_EQ(solved.result.history.size(), 1);
  EXPECT_NEAR(solved.u({0.5, 0.5}), kUnderUniformLoad, 1e-7);
}

TEST(Stopping, TheCallerCanInterrupt) {
  const Problem problem = read_problem(plate_text(kUnitSquare, R"("load": 1)", kSupported));
  const Result result =
      solve(problem, {.threads = 1, .on_progress = [](const Progress&) { return false; }});
  EXPECT_EQ(result.outcome, Outcome::interrupted);
  EXPECT_EQ(result.solution, nullptr);
}

TEST(Threads, ChangeOnlyRounding) {
  const Solved one(plate_text(kUnitSquare, R"("load": "x < 0.3")", kCantilever));
  const Result two = solve(one.problem, {.threads = 2});
  EXPECT_LT(one.error_against(two.solution->evaluate(one.test_points(), {}, 2).value), 1e-9);
}

void expect_refusal(const std::string& text, const std::string& cause) {
  const Problem problem = read_problem(text, "plate", {"solver.method=least_squares"});
  EXPECT_THAT([&] { check_solvable(problem, {}); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  EXPECT_THAT([&] { solve(problem, {}); }, ThrowsMessage<InputError>(HasSubstr(cause)));
}

TEST(Refusals, NameTheRigidMotion) {
  const std::string_view hinge = R"({"on": "xmin", "type": "simply_supported"}, {"type": "free"})";
  expect_refusal(plate_text(kUnitSquare, R"("load": 1)", R"({"type": "guided"})"), "up and down");
  expect_refusal(plate_text(kUnitSquare, R"("load": 1)", hinge), "one straight line");
  expect_refusal(plate_text(kUnitBeam, R"("load": 1)", hinge), "one place");
  // A guide across the hinge does not stop it, but one along it does.
  const auto guided_on = [](const char* part) {
    return plate_text(
        kUnitSquare, R"("load": 1)",
        fmt::format(
            R"({{"on": "xmin", "type": "simply_supported"}}, {{"on": "{}", "type": "guided"}}, {{"type": "free"}})",
            part));
  };
  expect_refusal(guided_on("ymin"), "one straight line");
  EXPECT_TRUE(Solved(guided_on("xmax")).converged());
}

TEST(Loads, APeakOfNestedPowersIsThatOfItsExponentialSlowly) {
  const auto solved = [](const std::string& peak) {
    return Solved(plate_text(kUnitSquare, fmt::format(R"("load": "1 + {}")", peak), kClamped),
                  {"solver.tolerance=1e-4"});
  };
  constexpr const char* kSquare = "((x - 0.37)^2 + (y - 0.61)^2)";
  const Solved wide = solved(fmt::format("300*((1 - {}/4)^64)^64", kSquare));
  ASSERT_TRUE(wide.converged()) << wide.result.reason;
  EXPECT_NEAR(wide.u({0.5, 0.5}) / solved(fmt::format("300*exp(-1024*{})", kSquare)).u({0.5, 0.5}),
              1, 1e-3);
}

TEST(Loads, NoNarrowOnePassesUnmetSlowly) {
  for (const char* load :
       {"1e7*((((1 - ((x - 0.37)^2 + (y - 0.61)^2)/2)^64)^64)^64)^64",
        "1e7*((((cos(x - 0.2)*cos(y - 0.7))^60)^60)^60)^60",
        "1e7*((((((((1/(1 + (x - 0.4)^2 + (y - 0.3)^2))^7.5)^7.5)^7.5)^7.5)^7.5)^7.5)^7.5)^7.5",
        "9*x + 1e-11/((hypot(x - 0.5, y - 0.5) - 0.3)^2 + 1e-20)"}) {
    const Solved solved(
        plate_text(kUnitSquare, fmt::format(R"("load": "1 + {}")", load), kClamped));
    EXPECT_FALSE(solved.converged()) << load;
    EXPECT_GT(solved.result.estimated_error.value(), 1e-2) << load;
  }
}

TEST(Loads, AJumpIsFoundUnderADivisionAndASign) {
  const auto middle_under = [](const char* load) {
    const Solved solved(plate_text(kUnitSquare, fmt::format(R"("load": "{}")", load), kSupported));
    EXPECT_TRUE(solved.converged()) << load;
    return solved.u({0.5, 0.5});
  };
  // The wave is odd about the middle, and the jump is half of an even load.
  EXPECT_NEAR(middle_under("(sin(14*pi*x) + (x < 0.5))/2"), 0.00406235 / 4, 1e-8);
  EXPECT_NEAR(middle_under("-(sin(14*pi*x) + (x < 0.5))"), -0.00406235 / 2, 1e-8);
}

TEST(Refusals, NameALoadWithoutArea) {
  const auto loaded_by = [](const char* load) {
    return plate_text(kUnitSquare, fmt::format(R"("load": "{}")", load), kSupported);
  };
  for (const char* load :
       {"1000*(x == 0.5)", "1 + (hypot(x, y) == 0.5)/y", "if(x == y, 9, 1)",
        "(1 + 1000*(x == 0.5))/(1 + y)", "(1 + (y == 0.3))*log(1 + x)", "(2 + (x == y))^1.5",
        "1000*(0.5 <= x <= 0.5)", "9*(x >= y)*(x <= y)", "1000*(abs(x - 0.5) <= 0)",
        "if(x - 0.5, 0, 1000)", "1 - abs(sign(x - 0.5))", "1001 - 1000*sign(x - y)^2",
        "1 - (x < 0.3) - (x > 0.3)", "1 + floor(x + 0.5) + floor(-0.5 - x)",
        "(y > 0.7)*(2*x >= 0.6)*(x <= 0.3)", "max(0, 1 + sign(-hypot(x - 0.3, y - 0.4)))",
        "if(x == 0, 1, sin(x)/x) + 1000*(x == 0)"}) {
    expect_refusal(loaded_by(load), "thin patch");
  }
  expect_refusal(
      problem_text(kUnitBeam, R"("type": "poisson", "f": "x == 0.5")", R"({"type": "dirichlet"})"),
      "equation.f");
  for (const char* load :
       {"if(x == 0, 1, sin(x)/x)", "floor(2*x) == 1", "max(x, 0.5) == x",
        "sin(x - y)/(x - y + (x == y))", "if(x^2 + y^2 == 0, 0, atan2(y, x))", "if(x, sin(x)/x, 1)",
        "y*((x <= 0.5) + 2*(x >= 0.5))", "if(x <= 0, 0, x)", "0.4 <= x <= 0.5",
        "x*(x <= 0.5) + (1 - x)*(x >= 0.5)", "3*(x < 0.5) + 3*(x > 0.5)",
        "10 - 8*(x < 0.5) - 9*(x > 0.5)", "abs(x - 0.5) <= 1e-8", "sign(x - 0.5)*sign(y - 0.5)",
        "sin(x)/(x + 1 - abs(sign(x)))"}) {
    EXPECT_NO_THROW(check_solvable(read_problem(loaded_by(load)), {})) << load;
  }
}

std::string cantilever_with(std::string_view tip) {
  return plate_text(
      kUnitSquare, R"("load": 1)",
      fmt::format(
          R"({{"on": "xmin", "type": "clamped"}}, {{"on": "xmax", {}}}, {{"type": "free"}})", tip));
}

TEST(Refusals, NameBoundaryDataWithoutLength) {
  for (const char* tip :
       {R"j("type": "free", "shear": "1000*(y == 0.5)")j", R"("type": "free", "moment": "y == 1")",
        R"("type": "elastic", "stiffness": "0.5 <= y <= 0.5")",
        R"("type": "clamped", "slope": "y == 0.5")", R"("type": "clamped", "u": "y == 0.5")"}) {
    expect_refusal(cantilever_with(tip), "on xmax");
  }
  for (const char* tip : {R"j("type": "free", "shear": "(x == 1) + (x == 0)")j",
                          R"("type": "clamped", "u": "y == 1")",
                          R"j("type": "free", "shear": "if(y == 0, 1, sin(y)/y)")j"}) {
    EXPECT_NO_THROW(check_solvable(read_problem(cantilever_with(tip)), {})) << tip;
  }
}

TEST(Refusals, NameTheLimit) {
  expect_refusal(problem_text(R"({"type": "ball", "center": [0, 0, 0, 0], "radius": 1})", kPoisson,
                              R"({"type": "dirichlet"})"),
                 "3 dimensions");
  expect_refusal(plate_text(kUnitSquare, R"("load": 1, "foundation": 1e20)", kClamped),
                 "equation.foundation");
  expect_refusal(
      plate_text(
          R"({"type": "box", "min": [0, 0], "max": [1, 1], "holes": [{"type": "box", "min": [0.1, 0.5], "max": [0.9, 0.50001]}]})",
          R"("load": 1)", kClamped),
      "narrow slots");
}

TEST(Gpu, FitsAsTheCpuDoes) {
  if (cuda::survey().devices.empty()) GTEST_SKIP() << "there is no GPU";
  Matrix system(7000, 2001);
  std::mt19937 random(1);
  for (double& entry : system.entries()) entry = random() / 0x1p32 - 0.5;
  FitPlace place{.device = {Device::Kind::cuda}};
  const Matrix on_gpu = fit_columns(system, 1, &place);
  const Matrix on_cpu = fit_columns(system, 1, nullptr);
  EXPECT_EQ(place.used, place.device);
  for (int row = 0; row < on_cpu.rows(); ++row) ASSERT_NEAR(on_gpu(row, 0), on_cpu(row, 0), 1e-12);
}

}  // namespace
}  // namespace biritz::testing
