#include <numbers>

#include "engine/error.h"
#include "solvers/fundamental/analyses/modal_solution.h"
#include "solvers/run/warnings.h"
#include "tests/plate/solved.h"

namespace biritz::testing {
namespace {

using std::numbers::pi;
using Numbers = std::vector<double>;

/// With a unit mass and rigidity.
std::string vibration_of(std::string_view domain, std::string_view boundary, int modes,
                         std::string_view more = R"("foundation": 0)") {
  return plate_text(domain, fmt::format(R"("mass": 1, {})", more), boundary,
                    fmt::format(R"("analysis": {{"type": "vibration", "modes": {}}})", modes));
}

std::string buckling_of(std::string_view domain, std::string_view boundary, std::string_view forces,
                        int modes = 1, std::string_view more = R"("foundation": 0)") {
  return plate_text(
      domain, more, boundary,
      fmt::format(R"("analysis": {{"type": "buckling", "modes": {}, {}}})", modes, forces));
}

/// Compares ω, or the load factor over π². The true values have this relative error themselves.
void expect_modes(const std::string& text, const Numbers& truth, double rounding = 1e-12) {
  SCOPED_TRACE(text);
  const Solved solved(text);
  ASSERT_TRUE(solved.converged()) << solved.result.reason;
  const std::vector<Mode>& modes = modes_of(*solved.result.solution);
  ASSERT_EQ(modes.size(), truth.size());
  const double factor = solved.problem.analysis->is_buckling() ? 1 / (pi * pi) : 2 * pi;
  for (std::size_t i = 0; i < modes.size(); ++i) {
    const double estimate = modes[i].estimated_error.value_or(NAN);
    EXPECT_LE(estimate, 1e-6);
    EXPECT_NEAR(factor * modes[i].value / truth[i], 1, estimate + rounding) << "mode " << i + 1;
  }
}

/// The least values of a formula in the numbers of half waves along x and y.
template <class Formula>
Numbers least_of(int count, const Formula& formula) {
  Numbers values;
  for (int m = 1; m < 40; ++m) {
    for (int n = 1; n < 40; ++n) {
      if (const double value = formula(m, n); value > 0) values.push_back(value);
    }
  }
  std::ranges::sort(values);
  values.resize(count);
  return values;
}

TEST(Vibration, OfClampedPlates) {
  expect_modes(vibration_of(kUnitSquare, kClamped, 4), {35.98519, 73.3938, 73.3938, 108.2165},
               1e-6);
  // The squares of the roots of Jₙ(x)Iₙ₊₁(x) + Iₙ(x)Jₙ₊₁(x).
  expect_modes(vibration_of(kUnitDisc, kClamped, 3), {10.215826, 21.260398, 21.260398}, 1e-7);
}

TEST(Vibration, LeavesOutRigidMotions) {
  expect_modes(vibration_of(kUnitSquare, kAllFree, 3), {13.468197, 19.596137, 24.270201}, 1e-7);
  // The roots of cos x cosh x = 1, and of tan x = tanh x.
  expect_modes(vibration_of(kUnitBeam, kAllFree, 2), {22.373285448, 61.672822868}, 1e-10);
  expect_modes(
      vibration_of(kUnitBeam, R"({"on": "xmin", "type": "simply_supported"}, {"type": "free"})", 1),
      {15.418205717}, 1e-10);
  expect_modes(vibration_of(kUnitSquare, R"({"type": "guided"})", 3),
               {pi * pi, pi * pi, 2 * pi * pi});
}

TEST(Vibration, OnAFoundationHasThem) {
  expect_modes(vibration_of(kUnitBeam, kAllFree, 3, R"("foundation": 400)"),
               {20, 20, std::hypot(20, 22.373285448)}, 1e-10);
}

TEST(Vibration, OfATriangle) {
  expect_modes(vibration_of(R"({"type": "polygon", "vertices": [[0, 0], [0.6, 0.8], [-0.8, 0.6]]})",
                            kSupported, 5),
               least_of(5, [](int m, int n) { return m > n ? pi * pi * (m * m + n * n) : 0; }));
}

TEST(Vibration, OfAHalfDiscIsThatOfTheWholeAboutADiameter) {
  const Solved disc(vibration_of(kUnitDisc, kSupported, 4));
  const std::vector<Mode>& whole = modes_of(*disc.result.solution);
  expect_modes(
      vibration_of(R"({"type": "polygon", "vertices": [[-1, 0], [1, 0], {"through": [0, 1]}]})",
                   kSupported, 2),
      {2 * pi * whole[1].value, 2 * pi * whole[3].value},
      disc.result.estimated_error.value_or(NAN));
}

TEST(Vibration, SkipsNoneOfManyModesSlowly) {
  expect_modes(vibration_of(kUnitSquare, kSupported, 33),
               least_of(33, [](int m, int n) { return pi * pi * (m * m + n * n); }));
  expect_modes(vibration_of(kUnitBeam, kSupported, 30),
               least_of(30, [](int m, int n) { return n == 1 ? pi * pi * m * m : 0; }), 1e-10);
}

TEST(Vibration, HasShapesWithAPeakOfOne) {
  const Solved solved(vibration_of(kUnitSquare, kSupported, 1));
  EXPECT_NEAR(solved.u({0.5, 0.5}), 1, 1e-5);
  EXPECT_NEAR(solved.u({0.2, 0.7}), std::sin(0.2 * pi) * std::sin(0.7 * pi), 1e-5);
}

TEST(Vibration, SaysWhenItHasNotConverged) {
  const Solved solved(vibration_of(kUnitBeam, kClamped, 2), {"solver.tolerance=1e-15"});
  EXPECT_EQ(solved.result.outcome, Outcome::not_converged);
  EXPECT_GT(solved.result.estimated_error, 1e-15);
}

TEST(Buckling, OfAClampedSquareSlowly) {
  expect_modes(buckling_of(kUnitSquare, kClamped, R"("nx": -1)"), {10.07395}, 1e-6);
  expect_modes(buckling_of(kUnitSquare, kClamped, R"("nx": -1, "ny": -1)"), {5.303626}, 4e-7);
  expect_modes(buckling_of(kUnitSquare, kClamped, R"("nxy": 1)"), {14.6420}, 4e-6);
}

TEST(Buckling, OfASupportedSquare) {
  expect_modes(buckling_of(kUnitSquare, kSupported, R"("ny": -1)", 2), {4, 6.25});
  expect_modes(
      buckling_of(kUnitSquare, R"({"on": "ymax", "type": "free"}, {"type": "simply_supported"})",
                  R"("nx": -1)"),
      {1.40160}, 4e-6);
}

TEST(Buckling, FindsShortWavesSlowly) {
  expect_modes(buckling_of(kUnitSquare, kSupported, R"("nx": -1, "ny": 8)", 2),
               least_of(2, [](int m, int n) {
                 return std::pow(m * m + n * n, 2) / (m * m - 8.0 * n * n - 1e-14);
               }));
  expect_modes(buckling_of(kUnitBeam, kSupported, R"("nx": -1)", 3, R"("foundation": 1e7)"),
               least_of(3, [](int m, int n) {
                 return n == 1 ? m * m + 1e7 / std::pow(pi, 4) / (m * m) : 0;
               }));
}

TEST(Buckling, IsRightAtAReentrantCornerSlowly) {
  const auto lowest = [](std::string_view boundary) {
    const Solved solved(buckling_of(kLShape, boundary, R"("nx": -1, "ny": -1)"),
                        {"solver.tolerance=1e-4"});
    EXPECT_TRUE(solved.converged()) << solved.result.reason;
    EXPECT_EQ(warnings_about(solved.problem, *solved.result.solution, 1).at(0).name,
              "uniform_forces");
    return modes_of(*solved.result.solution)[0];
  };
  // The first eigenvalue of Stokes flow, which obeys the same equation.
  const Mode clamped = lowest(kClamped);
  EXPECT_NEAR(clamped.value / 32.132695, 1, clamped.estimated_error.value_or(0));
  // The second of the membrane. Its first, 9.64, has infinite energy as a plate.
  const Mode supported = lowest(kSupported);
  EXPECT_NEAR(supported.value / 15.197252, 1, supported.estimated_error.value_or(0) + 1e-7);
}

TEST(Buckling, PushesOnFreeEdges) {
  const Numbers euler{0.25, 2.25};
  expect_modes(buckling_of(kUnitBeam, kCantilever, R"("nx": -1)", 2), euler);
  // Without Poisson's ratio a plate bends as a beam does.
  expect_modes(buckling_of(kUnitSquare, kCantilever, R"("nx": -1)", 1, R"("poisson_ratio": 0)"),
               {euler[0]});
}

TEST(Modes, OfSpansOverSupports) {
  // Each span is simply supported in the first mode, and clamped in the middle in the second.
  constexpr std::string_view kPin = R"("supports": [{"at": [0.5]}])";
  expect_modes(vibration_of(kUnitBeam, kSupported, 2, kPin), {4 * pi * pi, 4 * 15.418205717},
               1e-10);
  expect_modes(buckling_of(kUnitBeam, kSupported, R"("nx": -1)", 1, kPin), {4});
  // Cut along its diagonal, the square has the first mode of a triangle.
  expect_modes(
      vibration_of(kUnitSquare, kSupported, 1, R"("supports": [{"from": [0, 0], "to": [1, 1]}])"),
      {5 * pi * pi});
}

TEST(Modes, OfAPlateOnItsCorners) {
  // The second and third are alike, and the fourth is the free plate's second.
  expect_modes(
      vibration_of(
          kUnitSquare, kAllFree, 4,
          R"("supports": [{"at": [0, 0]}, {"at": [1, 0]}, {"at": [1, 1]}, {"at": [0, 1]}])"),
      {7.11089, 15.7703, 15.7703, 19.596137}, 1e-5);
}

TEST(Modes, AreInTheUsersUnits) {
  const Solved beam(problem_text(
      R"({"type": "box", "min": [2], "max": [6]})",
      R"("type": "plate", "youngs_modulus": 2e11, "thickness": 0.3, "width": 0.1, "density": 7850)",
      kSupported, R"("analysis": {"type": "vibration"})"));
  const double rigidity = 2e11 * 0.1 * 0.027 / 12;
  EXPECT_NEAR(modes_of(*beam.result.solution)[0].value,
              pi / 2 / 16 * std::sqrt(rigidity / (7850 * 0.03)), 1e-7);
  EXPECT_EQ(warnings_about(beam.problem, *beam.result.solution, 1).at(0).name, "short_waves");

  const Solved column(beam.problem.text, {R"(analysis={"type": "buckling", "nx": -5e4})"});
  EXPECT_NEAR(modes_of(*column.result.solution)[0].value, pi * pi * rigidity / 16 / 5e4, 1e-6);
}

TEST(Modes, RefuseWhatTheyCannotHeed) {
  const auto expect_refusal = [](const std::vector<std::string>& changes, const char* words) {
    try {
      const Solved solved(vibration_of(kUnitSquare, kClamped, 1), changes);
      ADD_FAILURE() << words;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
    }
  };
  expect_refusal({"equation.mass=null"}, R"(equation: vibration needs the "mass" per area)");
  expect_refusal({"equation.density=1"}, "but not both");
  expect_refusal({"equation.mass=null", "equation.density=1"}, R"(this needs the "thickness")");
  expect_refusal({"equation.load=1"}, "equation.load: natural frequencies do not depend on this");
  expect_refusal({"boundary[0].u=1"}, "boundary[0].u: natural frequencies do not");
  expect_refusal({R"(equation.supports=[{"at": [0.5, 0.5], "u": 1}])"}, "supports[0].u: natural");
  expect_refusal({"analysis.modes=0"}, "analysis.modes");
  expect_refusal({"analysis.nx=-1"}, "unknown key");
  expect_refusal({"solver.method=fcdnn"}, "These methods can solve it: least_squares");
  expect_refusal({R"(equation={"type": "biharmonic"})"}, "analysis: this goes with");
  expect_refusal({"analysis.type=buckling", "analysis.nx=1"}, "nothing is in compression");
  expect_refusal({"analysis.type=buckling", "analysis.nx=-1", "boundary[0].type=free"},
                 "rigid body");
}

}  // namespace
}  // namespace biritz::testing
