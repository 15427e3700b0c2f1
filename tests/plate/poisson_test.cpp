#include <gmock/gmock.h>

#include <numbers>

#include "engine/error.h"
#include "solvers/fields/field_evaluator.h"
#include "solvers/methods.h"
#include "solvers/run/warnings.h"
#include "tests/plate/solved.h"

namespace biritz::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kInsulated = R"({"type": "neumann"})";
constexpr std::string_view kGrounded = R"({"type": "dirichlet"})";
constexpr std::string_view kUnitSphere = R"({"type": "ball", "center": [0, 0, 0], "radius": 1})";

std::string poisson_text(std::string_view domain, std::string_view sources,
                         std::string_view boundary, std::string_view more = "") {
  return problem_text(domain, fmt::format(R"("type": "poisson", {})", sources), boundary, more);
}

void expect_solution(const std::string& text, std::string_view formula, double tolerance = 1e-6) {
  const Solved solved(text);
  ASSERT_TRUE(solved.converged()) << text << solved.result.reason;
  const Evaluator truth({read_expression(solved.problem, formula)}, solved.problem.dimension());
  const double error = solved.error_against(truth(solved.test_points(), 1));
  EXPECT_LT(error, tolerance) << text;
  // Patches are integrated to about ten digits.
  if (error > 1e-10) solved.expect_honest(error);
}

std::string objection_to(const std::string& text) {
  try {
    check_solvable(read_problem(text, "problem"), {.threads = 1});
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST(PureNeumann, GivesTheSolutionWithMeanZero) {
  expect_solution(poisson_text(R"({"type": "box", "min": [0], "max": [3]})", R"("f": -2)",
                               R"({"on": "xmax", "type": "neumann", "slope": 6},
                                  {"type": "neumann"})"),
                  "x^2 - 3");
  expect_solution(poisson_text(R"({"type": "ball", "center": [0, 0], "radius": 2,
                       "holes": [{"type": "ball", "center": [0, 0], "radius": 1}]})",
                               R"("f": -4)", R"({"on": "outer", "type": "neumann", "slope": 4},
                                    {"type": "neumann", "slope": -2})"),
                  "x^2 + y^2 - 2.5");
  expect_solution(poisson_text(kLShape, R"j("f": "pi^2*cos(pi*x)")j", kInsulated), "cos(pi*x)");
  expect_solution(
      poisson_text(kUnitSphere, R"("f": -6)", R"({"type": "neumann", "slope": "2 + z"})"),
      "x^2 + y^2 + z^2 + z - 0.6", 1e-5);
}

TEST(PureNeumann, FindsTheMeanUnderPatchesAndPointSources) {
  expect_solution(poisson_text(kUnitSquare, R"j("f": "(x < 0.25) - 0.25")j", kInsulated),
                  "x^2/8 - if(x < 0.25, x^2/2, x/4 - 1/32) + 7/128");
  expect_solution(
      poisson_text(kUnitDisc, R"("f": "-1/pi", "point_loads": [{"at": [0, 0], "force": 1}])",
                   kInsulated),
      "(x^2 + y^2 - log(x^2 + y^2) - 1.5)/(4*pi)");
  expect_solution(
      poisson_text(kUnitDisc, R"("f": "-1/pi", "point_loads": [{"at": [0, 1], "force": 1}])",
                   kInsulated),
      "(x^2 + y^2 - 0.5 - 2*log(x^2 + (y - 1)^2))/(4*pi)");
}

TEST(PureNeumann, TakesTheMeanOfTheExactSolution) {
  const std::string exact = "5 + exp(x)*y^2";
  expect_solution(problem_text(kUnitSquare, R"("type": "poisson")", kInsulated,
                               fmt::format(R"("exact": "{}")", exact)),
                  exact);
}

TEST(PureNeumann, NamesAnImbalance) {
  const std::string_view box = R"({"type": "box", "min": [0, 0], "max": [4, 2]})";
  EXPECT_THAT(objection_to(poisson_text(box, R"("f": 3)", R"({"type": "neumann", "slope": -1})")),
              HasSubstr("they are 24 and -12, an imbalance of 12. Add -1.5 to f"));
  EXPECT_THAT(objection_to(poisson_text(kUnitSquare, R"("f": "x - 0.4999")", kInsulated)),
              HasSubstr("imbalance of 0.0001."));
  EXPECT_THAT(objection_to(
                  poisson_text(kUnitBeam, R"("point_loads": [{"at": 1, "force": 2}])", kInsulated)),
              HasSubstr("imbalance of 2."));
}

std::string robin_text(std::string_view domain, double coefficient, std::string_view value) {
  return poisson_text(
      domain, R"("f": 0)",
      fmt::format(R"({{"type": "robin", "coefficient": {}, "value": "{}"}})", coefficient, value));
}

TEST(NegativeRobin, IsSolvedBetweenTheEigenvalues) {
  expect_solution(robin_text(kUnitDisc, -1.5, "x + x*y"), "-2*x + 2*x*y");
  expect_solution(robin_text(kUnitBeam, -1, "2*x - 1"), "2*x - 1");
}

// Constant data excite none of these modes.
TEST(NegativeRobin, SaysWhenAnEigenvalueIsNear) {
  const auto warnings_of = [](std::string_view domain, double coefficient) {
    const Solved solved(robin_text(domain, coefficient, "1"));
    EXPECT_TRUE(solved.converged());
    return warnings_about(solved.problem, *solved.result.solution, 1);
  };
  EXPECT_TRUE(warnings_of(kUnitDisc, -2.5).empty());
  EXPECT_TRUE(warnings_of(kUnitBeam, -1e-4).empty());
  for (const std::string_view domain : {kUnitDisc, kUnitBeam}) {
    EXPECT_THAT(warnings_of(domain, -2.004).at(0).message, HasSubstr("about 0.2 %"));
    EXPECT_THAT(objection_to(robin_text(domain, -2, "1")), HasSubstr("is an eigenvalue"));
  }
  // The square's lowest is 2k·tanh k, where tan k·tanh k = 1.
  EXPECT_THAT(warnings_of(kUnitSquare, -1.376506 / 1.02).at(0).message, HasSubstr("about 2 %"));
  // The mode is (x − ½)(y − ½).
  EXPECT_THAT(objection_to(robin_text(kUnitSquare, -2, "1")), HasSubstr("is an eigenvalue"));
}

TEST(PointSources, GiveGreensFunction) {
  expect_solution(poisson_text(R"({"type": "box", "min": [0], "max": [4]})",
                               R"("point_loads": [{"at": 1, "force": 8}, {"at": 4, "force": 3}])",
                               R"({"on": "xmin", "type": "dirichlet"}, {"type": "neumann"})"),
                  "8*min(x, 1) + 3*x");
  expect_solution(poisson_text(R"({"type": "ball", "center": [0, 0], "radius": 10})",
                               R"("point_loads": [{"at": [8, 0], "force": 3}])", kGrounded),
                  "3/(2*pi)*log(0.8*hypot(x - 12.5, y)/hypot(x - 8, y))");
  expect_solution(poisson_text(R"({"type": "ball", "center": [0, 0, 0], "radius": 10})",
                               R"("point_loads": [{"at": [0, 0, 8], "force": 3}])", kGrounded),
                  "3/(4*pi)*(1/hypot(x, y, z - 8) - 1.25/hypot(x, y, z - 12.5))", 1e-5);
}

TEST(PointSources, SendAllOfTheirStrengthIntoACorner) {
  const Solved solved(poisson_text(
      R"({"type": "polygon", "vertices": [[0, 0], [1, 0], {"through": [0.6, 0.8]}, [0, 1]]})",
      R"("point_loads": [{"at": [0, 0], "force": 1}])",
      R"({"on": "edge2", "type": "dirichlet"}, {"type": "neumann"})"));
  const std::vector<double> u =
      FieldEvaluator(solved.problem, *solved.result.solution, {"u"})(Point{0.3, 0.4, 0, 0}, 1)[0]
          .values;
  EXPECT_NEAR(u[0], 2 * std::numbers::ln2 / std::numbers::pi, 1e-7);
  EXPECT_TRUE(std::isnan(u[1]));
}

TEST(PointSources, AreNeverDropped) {
  const std::string_view source = R"("point_loads": [{"at": [1, 0], "force": 1}])";
  EXPECT_THAT(objection_to(poisson_text(kUnitSquare, source, kGrounded)), HasSubstr("no effect"));
  for (const char* method : {"pinn", "fcdnn", "drm"}) {
    EXPECT_THAT(objection_to(poisson_text(kLShape, source, kGrounded,
                                          fmt::format(R"("solver": {{"method": "{}"}})", method))),
                HasSubstr("no point sources"));
  }
}

TEST(Where, DividesACircle) {
  for (const char* arc : {"y > 0", "x > 0", "x + y < 0"}) {
    const Solved solved(poisson_text(
        kUnitDisc, R"("f": 0)",
        fmt::format(R"({{"where": "{}", "type": "dirichlet", "u": 1}}, {})", arc, kGrounded)));
    EXPECT_EQ(solved.result.method, "least_squares");
    EXPECT_EQ(solved.problem.domain.parts().size(), 2) << arc;
    EXPECT_NEAR(solved.u({0, 0}), 0.5, 1e-6) << arc;
  }
  // Both kinds of edge hold this deflection.
  const Solved plate(plate_text(kUnitDisc, R"("load": 64)",
                                R"({"where": "x > 0.5", "type": "clamped"},
                                   {"type": "simply_supported", "moment": -8})"));
  EXPECT_NEAR(plate.u({0, 0}), 1, 1e-6);
}

}  // namespace
}  // namespace biritz::testing
