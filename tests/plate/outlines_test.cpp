#include <fmt/ranges.h>

#include <numbers>
#include <random>

#include "tests/plate/solved.h"

namespace biritz::testing {
namespace {

using std::numbers::pi;

std::string polygon(std::string_view vertices, std::string_view more = "") {
  return fmt::format(R"({{"type": "polygon", "vertices": [{}]{}}})", vertices, more);
}

std::string round_vertices(int count) {
  std::vector<std::string> vertices;
  vertices.reserve(count);
  for (int i = 0; i < count; ++i) {
    const Vec2 at = rotated({1, 0}, 2 * pi * i / count);
    vertices.push_back(fmt::format("[{}, {}]", at.x, at.y));
  }
  return fmt::format("{}", fmt::join(vertices, ", "));
}

/// A simply supported plate under a load of 1, to the last digits of its reference values.
void expect_values(const std::string& domain, const Point& at, double u, double mx, double my) {
  const Solved solved(plate_text(domain, R"("load": 1)", kSupported));
  ASSERT_TRUE(solved.converged()) << solved.result.reason;
  EXPECT_NEAR(solved.u(at), u, 1e-8);
  EXPECT_NEAR(solved.forces(at).mx, mx, 1e-7);
  EXPECT_NEAR(solved.forces(at).my, my, 1e-7);
  const PlateSummary summary = solved.summary();
  EXPECT_NEAR(summary.total_load, solved.problem.domain.volume(), 1e-5);
  EXPECT_NEAR(summary.total_reaction, solved.problem.domain.volume(), 1e-5);
}

// These three are from a fit of complex polynomials and poles by another program.
TEST(Arcs, HalfDisc) {
  expect_values(polygon(R"([-1, 0], [1, 0], {"through": [0, 1]})"), {0, 0.5}, 0.00811809, 0.0514518,
                0.0867785);
}

TEST(Arcs, Stadium) {
  expect_values(polygon(R"([-0.5, -0.5], [0.5, -0.5], {"through": [1, 0]}, [0.5, 0.5], [-0.5, 0.5],
                           {"through": [-1, 0]})"),
                {0, 0}, 0.01064935, 0.0479282, 0.1066933);
}

TEST(Arcs, RoundedSquare) {
  expect_values(polygon(R"({"at": [0, 0], "fillet": 0.2}, {"at": [0, 1], "fillet": 0.2},
                           {"at": [1, 1], "fillet": 0.2}, {"at": [1, 0], "fillet": 0.2})"),
                {0.5, 0.5}, 0.00439711, 0.0508396, 0.0508396);
}

TEST(Arcs, SmoothChordsAreTheDisc) {
  expect_values(polygon(round_vertices(24), R"(, "smooth": true)"), {0, 0}, 5.3 / 1.3 / 64,
                3.3 / 16, 3.3 / 16);
}

TEST(Arcs, RoundedVerticesOnAStraightEdgeAreNoCorners) {
  const Solved solved(plate_text(polygon("[0, 0], [0.2, 0.266667], [0.6, 0.8], [0.6, 0.8], "
                                         "[0.333333, 1], [-0.2, 1.4], [-0.8, 0.6]"),
                                 R"("load": 1)", kSupported));
  EXPECT_NEAR(solved.u({-0.1, 0.7}), 0.00406235266, 1e-10);
  EXPECT_TRUE(find_singularities(*solved.result.solution).value().empty());
}

TEST(Arcs, RoundedRightAnglesHaveABoundedShear) {
  const Solved solved(plate_text(
      polygon("[0, 0], [0.877583, 0.479426], [0.398157, 1.357008], [-0.479426, 0.877583]"),
      R"("load": 1)", kSupported));
  EXPECT_NEAR(range_of(solved.summary(), "qx").max.value().value, 0.33766 * std::cos(0.5), 1e-5);
}

TEST(Arcs, APatchWithArcsLoadsAsTheDiscThatItIs) {
  const auto deflection = [](const std::string& region) {
    const std::string patch =
        fmt::format(R"("patch_loads": [{{"region": {}, "load": 1}}])", region);
    return Solved(plate_text(kUnitSquare, patch, kClamped)).u({0.45, 0.5});
  };
  EXPECT_NEAR(deflection(polygon(R"([0.5, 0.3], {"through": [0.7, 0.5]}, [0.5, 0.7],
                                    {"through": [0.3, 0.5]})")),
              deflection(R"({"type": "ball", "center": [0.5, 0.5], "radius": 0.2})"), 1e-11);
}

TEST(Arcs, SupportsBalanceTheLoadSlowly) {
  const Solved solved(plate_text(
      polygon(R"([0, 0], [3, 0], {"through": [3.5, 1]}, [3, 2], {"at": [0, 2], "fillet": 0.5})"),
      R"("load": 1, "supports": [{"at": [3.5, 1]}, {"at": [1, 1]},
           {"region": {"type": "ball", "center": [2.5, 1.2], "radius": 0.1}}])",
      R"({"on": ["edge1", "edge4"], "type": "simply_supported"}, {"type": "free"})"));
  ASSERT_TRUE(solved.converged()) << solved.result.reason;
  EXPECT_NEAR(solved.u({3.5, 1}), 0, 1e-8);
  const PlateSummary summary = solved.summary();
  EXPECT_EQ(summary.reactions.size(), 5);
  EXPECT_NEAR(summary.total_reaction, solved.problem.domain.volume(), 1e-4);
}

TEST(Arcs, RandomPlatesAreReciprocalSlowly) {
  std::mt19937_64 random(5);
  std::uniform_real_distribution<double> bulge(-0.15, 0.3);
  for (int trial = 0; trial < 3; ++trial) {
    const std::array bulges{bulge(random), bulge(random), bulge(random)};
    const std::string domain = polygon(fmt::format(
        R"([0, 0], {{"through": [1, {}]}}, [2, 0], {{"through": [{}, 0.7]}},
           {{"at": [2, 1.5], "fillet": 0.3}}, {{"through": [1, {}]}}, [0, 1.5])",
        -bulges[0], 2 + bulges[1], 1.5 + bulges[2]));
    const auto loaded_at = [&](std::string_view at) {
      return Solved(
          plate_text(domain, fmt::format(R"("point_loads": [{{"at": {}, "force": 1}}])", at),
                     R"({"on": "edge1", "type": "clamped"}, {"on": "edge4", "type": "free"},
                                  {"type": "simply_supported"})"));
    };
    const Solved first = loaded_at("[0.6, 0.6]");
    const Solved second = loaded_at("[1.3, 0.9]");
    ASSERT_TRUE(first.converged() && second.converged());
    EXPECT_NEAR(first.u({1.3, 0.9}) / second.u({0.6, 0.6}), 1, 3e-6);
  }
}

TEST(SlightCorners, ManySidesGiveTheSchwarzChristoffelValue) {
  // With f(w) = C·Σ aₖ w^(64k + 1) the map from the disc, u(0) is the mean of |f|²/4 on its rim.
  constexpr int kSides = 64;
  double squares = 0;
  double binomial = 1;
  for (int k = 0; k < 1'000'000; ++k) {
    const double term = binomial / (kSides * k + 1.0);
    squares += term * term;
    binomial *= (k + 2.0 / kSides) / (k + 1);
  }
  const double corner = std::beta(1.0 / kSides, 1 - 2.0 / kSides) / kSides;
  const Solved solved(problem_text(polygon(round_vertices(kSides)), R"("type": "poisson", "f": 1)",
                                   R"({"type": "dirichlet"})"));
  ASSERT_TRUE(solved.converged()) << solved.result.reason;
  solved.expect_honest(std::abs(solved.u({0, 0}) / (squares / (4 * corner * corner)) - 1));
}

TEST(RoundEdges, ATubeSheetWith37HolesSlowly) {
  std::vector<std::string> holes;
  for (int i = -3; i <= 3; ++i) {
    for (int j = std::max(-3, -3 - i); j <= std::min(3, 3 - i); ++j) {
      holes.push_back(fmt::format(R"({{"type": "ball", "center": [{}, {}], "radius": 12.5}})",
                                  32 * i + 16 * j, 16 * std::numbers::sqrt3 * j));
    }
  }
  const Solved solved(problem_text(
      fmt::format(R"({{"type": "ball", "center": [0, 0], "radius": 136, "holes": [{}]}})",
                  fmt::join(holes, ", ")),
      R"("type": "plate", "youngs_modulus": 2e5, "thickness": 20, "load": 1)",
      R"({"on": "outer", "type": "clamped"}, {"type": "free"})"));
  ASSERT_TRUE(solved.converged()) << solved.result.reason;
  EXPECT_NEAR(solved.u({16, 0}), 0.0324955, 1e-7);
  EXPECT_NEAR(6 * solved.forces({12.5, 0}).my / (20 * 20), 27.6276, 2e-4);
}

TEST(ManyHoles, OfUnevenSizesAndConditionsMeetAKnownSolutionSlowly) {
  std::mt19937 random(3);
  const auto between = [&](double low, double high) {
    return std::lerp(low, high, random() / 0x1p32);
  };
  std::vector<std::string> holes;
  for (int i = 0; i < 36; ++i) {
    const int row = i / 6;
    const double x = i % 6 + between(0.45, 0.55);
    const double y = row + between(0.45, 0.55);
    const double size = between(0.1, 0.3);
    const std::string shape = i == 20 ? R"("ellipse", "radii": [0.25, 0.2])"
                                      : fmt::format(R"("ball", "radius": {})", size);
    holes.push_back(fmt::format(R"({{"center": [{}, {}], "type": {}}})", x, y, shape));
  }
  const Solved solved(problem_text(
      fmt::format(R"({{"type": "ball", "center": [3, 3], "radius": 5.5, "holes": [{}]}})",
                  fmt::join(holes, ", ")),
      R"("type": "plate", "rigidity": 1)",
      R"({"on": ["hole3", "hole21"], "type": "clamped"}, {"on": "outer", "type": "simply_supported"},
         {"type": "free"})",
      R"x("exact": "sin(x/2)*cos(y/3) + x*exp(y/4)*cos(x/4)")x"));
  ASSERT_TRUE(solved.converged()) << solved.result.reason;
  solved.expect_honest(std::sqrt(*solved.result.rel));
}

TEST(RoundEdges, ATankFloorSinksEvenlyAwayFromItsRimSlowly) {
  const Solved solved(problem_text(R"({"type": "ball", "center": [0, 0], "radius": 100})",
                                   R"("type": "plate", "rigidity": 1, "foundation": 1, "load": 2)",
                                   kClamped));
  ASSERT_TRUE(solved.converged()) << solved.result.reason;
  EXPECT_NEAR(solved.u({30, 40}), 2, 1e-8);
  // That of a straight edge, which the curvature changes by about 1 %.
  EXPECT_NEAR(solved.forces({100, 0}).mx, -2, 0.02);
}

TEST(RoundEdges, JumpsAtTheSeamAndAlongACutAreFound) {
  const auto harmonic = [](std::string_view rim, const Point& at) {
    const Solved solved(problem_text(kUnitDisc, R"("type": "poisson")",
                                     fmt::format(R"({{"type": "dirichlet", "u": "{}"}})", rim)));
    EXPECT_TRUE(solved.converged()) << solved.result.reason;
    return solved.u(at);
  };
  EXPECT_NEAR(harmonic("(x > 0)*(y > 0)", {0, 0}), 0.25, 1e-7);
  EXPECT_NEAR(harmonic("atan2(y, x)", {0, 0.5}), 2 * std::atan(0.5), 1e-7);
}

}  // namespace
}  // namespace biritz::testing
