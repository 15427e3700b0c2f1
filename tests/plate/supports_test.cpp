#include <gmock/gmock.h>

#include <numbers>
#include <random>

#include "solvers/methods.h"
#include "tests/plate/solved.h"

namespace biritz::testing {
namespace {

constexpr std::string_view kConcrete =
    R"("type": "plate", "youngs_modulus": 30e9, "thickness": 0.25, "poisson_ratio": 0.2, "load": 1e4)";

std::string held_by(std::string_view supports, std::string_view loads = R"("load": 1)") {
  return fmt::format(R"({}, "supports": [{}])", loads, supports);
}

PlateSummary balanced(const Solved& solved, double tolerance = 1e-6) {
  EXPECT_TRUE(solved.converged()) << solved.result.reason;
  PlateSummary summary = solved.summary();
  EXPECT_NEAR(summary.total_reaction / summary.total_load, 1, tolerance);
  return summary;
}

TEST(Pins, HoldASquareAtItsCorners) {
  const Solved solved(plate_text(
      kUnitSquare, held_by(R"({"at": [0, 0]}, {"at": [1, 0]}, {"at": [1, 1]}, {"at": [0, 1]})"),
      kAllFree));
  EXPECT_NEAR(solved.u({0.5, 0.5}), 0.025506501, 2e-8);
  EXPECT_NEAR(solved.u({0.5, 0}), 0.01774741, 2e-8);
  EXPECT_NEAR(solved.forces({0.5, 0.5}).mx, 0.111711, 2e-6);
  EXPECT_NEAR(solved.forces({0.5, 0}).mx, 0.150439, 2e-6);
  const PlateSummary summary = balanced(solved);
  EXPECT_NEAR(reaction_of(summary, "support3"), 0.25, 1e-7);
  EXPECT_TRUE(range_of(summary, "mx").unbounded.empty());
}

TEST(Pins, TakeTheirShareFromTheEdges) {
  const Solved solved(
      plate_text(kUnitSquare, held_by(R"({"at": [0.5, 0.5], "name": "prop"})"), kSupported));
  EXPECT_NEAR(solved.u({0.25, 0.25}), 4.6265e-4, 2e-8);
  const PlateSummary summary = balanced(solved);
  EXPECT_NEAR(reaction_of(summary, "prop"), 0.3501775, 3e-7);
  const QuantityRange moment = range_of(summary, "mx");
  EXPECT_TRUE(moment.max && !moment.min);
  EXPECT_EQ(moment.unbounded.at(0).reason, "a pin");
}

TEST(Pins, LiftAnOverhang) {
  const Solved solved(plate_text(
      box_to("6, 6"), held_by(R"({"at": [1, 1]}, {"at": [5, 1]}, {"at": [5, 5]}, {"at": [1, 5]})"),
      kAllFree));
  EXPECT_NEAR(solved.u({3, 3}), 4.0907, 2e-4);
  EXPECT_NEAR(solved.u({0, 0}), -2.8049, 2e-4);
}

TEST(Pins, CarryAFlatSlabWithAnOpeningSlowly) {
  std::string pins;
  for (int i = 0; i < 12; ++i) {
    pins += fmt::format(R"({}{{"at": [{}.5, {}.5]}})", i > 0 ? ", " : "", 6 * (i / 3), 6 * (i % 3));
  }
  const Solved solved(
      problem_text(box_to("19, 13", R"({"type": "box", "min": [8, 2], "max": [11, 4.5]})"),
                   held_by(pins, kConcrete), kAllFree));
  EXPECT_NEAR(solved.u({3.5, 3.5}), 0.003970, 2e-6);
  const PlateSummary summary = balanced(solved);
  EXPECT_NEAR(reaction_of(summary, "support1"), 88'130, 20);
  EXPECT_NEAR(reaction_of(summary, "support2"), 215'570, 20);
  EXPECT_NEAR(reaction_of(summary, "support5"), 460'650, 20);
}

TEST(Pins, SettleAndYield) {
  // Three supports are statically determinate.
  const Solved solved(plate_text(kUnitSquare, held_by(R"({"at": [0, 0], "u": 0.01},
      {"at": [1, 0.25], "stiffness": 50, "u": 0.02}, {"at": [0.5, 0.875], "stiffness": 20})"),
                                 kAllFree));
  const PlateSummary summary = balanced(solved);
  EXPECT_NEAR(reaction_of(summary, "support2"), 0.25, 1e-7);
  EXPECT_NEAR(reaction_of(summary, "support3"), 0.5, 1e-7);
  EXPECT_NEAR(solved.u({0, 0}), 0.01, 1e-7);
  EXPECT_NEAR(solved.u({1, 0.25}), 0.02 + 0.25 / 50, 1e-7);
  EXPECT_NEAR(solved.u({0.5, 0.875}), 0.5 / 20, 1e-7);
}

TEST(Columns, HoldTheMeanDeflection) {
  // The mean deflection of a clamped unit disc over the radius a, under the load and under a unit
  // force on that radius.
  const double a = 0.2;
  const double under_load = (1 - a * a + std::pow(a, 4) / 3) / 64;
  const double under_force =
      (1 - 2 * a * a / 3 - std::pow(a, 4) / 4 + 2 * a * a * std::log(a)) / (16 * std::numbers::pi);
  const Solved solved(plate_text(
      kUnitDisc,
      held_by(
          R"({"region": {"type": "ball", "center": [0, 0], "radius": 0.2}, "stiffness": 100, "u": 0.001})"),
      kClamped));
  const PlateSummary summary = balanced(solved);
  EXPECT_NEAR(reaction_of(summary, "support1"), (under_load - 0.001) / (under_force + 0.01), 1e-7);
  EXPECT_TRUE(range_of(summary, "mx").min);
}

TEST(Walls, MakeASlabContinuous) {
  const Solved solved(problem_text(
      box_to("10, 6"), held_by(R"({"from": [4, 0], "to": [4, 6]})", kConcrete), kSupported));
  EXPECT_NEAR(solved.u({2, 3}), 1.930802e-4, 2e-10);
  EXPECT_NEAR(solved.u({7, 3}), 9.638295e-4, 1e-9);
  EXPECT_NEAR(solved.forces({4, 3}).mx, -24'260.5, 0.2);
  EXPECT_TRUE(range_of(balanced(solved), "mx").min);
}

TEST(Walls, OnALineOfSymmetryAreAClampedEdge) {
  const Solved whole(
      plate_text(box_to("2, 1"), held_by(R"({"from": [1, 0.3], "to": [1, 0.7]})"), kSupported));
  const Solved half(plate_text(
      R"({"type": "polygon", "vertices": [[0, 0], [1, 0], [1, 0.3], [1, 0.7], [1, 1], [0, 1]]})",
      R"("load": 1)",
      R"({"on": ["edge2", "edge4"], "type": "guided"}, {"on": "edge3", "type": "clamped"}, {"type": "simply_supported"})"));
  const double error = half.error_against(whole.values(half.test_points()));
  EXPECT_LT(error, 1e-6);
  const PlateSummary summary = balanced(whole);
  EXPECT_NEAR(reaction_of(summary, "xmin"), reaction_of(half.summary(), "edge6"), 1e-5);
  EXPECT_EQ(range_of(summary, "mx").unbounded.at(0).reason, "the end of a wall");
}

TEST(Walls, AlongAnEdgeChangeItsCondition) {
  const Solved lined(plate_text(
      kUnitSquare,
      held_by(R"({"from": [0, 0], "to": [0, 0.6]},
      {"from": [1, -1], "to": [1, 2], "stiffness": 100, "u": 0.01})",
              R"("load": 1, "line_loads": [{"from": [0, 1], "to": [1, 1], "load": "x"}])"),
      kAllFree));
  const Solved stated(plate_text(
      R"({"type": "polygon", "vertices": [[0, 0], [1, 0], [1, 1], [0, 1], [0, 0.6]]})",
      R"("load": 1)",
      R"({"on": "edge5", "type": "simply_supported"}, {"on": "edge2", "type": "elastic", "stiffness": 100, "shear": 1},
         {"on": "edge3", "type": "free", "shear": "x"}, {"type": "free"})"));
  EXPECT_LT(stated.error_against(lined.values(stated.test_points())), 1e-6);
  const PlateSummary summary = balanced(lined);
  EXPECT_NEAR(summary.total_load, 1.5, 1e-9);
  EXPECT_NEAR(reaction_of(summary, "support2"), 0.5 + 1.0 / 3, 1e-6);
}

TEST(LineLoads, MeetLevysSolution) {
  using std::numbers::pi;
  const Solved solved(plate_text(
      kUnitSquare, R"j("line_loads": [{"from": [0.5, 0], "to": [0.5, 1], "load": "sin(pi*y)"}])j",
      kSupported));
  const double expected =
      (std::tanh(pi / 2) - pi / 2 / std::pow(std::cosh(pi / 2), 2)) / (4 * pi * pi * pi);
  EXPECT_NEAR(solved.u({0.5, 0.5}) / expected, 1, 1e-7);
  EXPECT_NEAR(balanced(solved).total_load, 2 / pi, 1e-10);
}

TEST(Reactions, OfEdgesHaveKirchhoffsShearAndTheCornerForces) {
  const Solved solved(plate_text(kUnitSquare, R"("load": 1)", kSupported));
  const PlateSummary summary = balanced(solved);
  EXPECT_NEAR(reaction_of(summary, "ymax"), 0.25, 1e-6);
  ASSERT_EQ(summary.corner_forces.size(), 4);
  EXPECT_NEAR(summary.corner_forces[0].force, -0.064965, 2e-6);
  EXPECT_NEAR(solved.forces({0, 0.5}).vx, 0.42047, 2e-5);
}

TEST(BeamSupports, MakeThreeSpans) {
  const Solved solved(plate_text(box_to("3"), held_by(R"({"at": 1}, {"at": 2})"), kSupported));
  const PlateSummary summary = balanced(solved, 1e-12);
  EXPECT_NEAR(reaction_of(summary, "xmin"), 0.4, 1e-12);
  EXPECT_NEAR(reaction_of(summary, "support2"), 1.1, 1e-12);
  EXPECT_NEAR(range_of(summary, "mx").min->value, -0.1, 1e-9);
  EXPECT_NEAR(range_of(summary, "mx").max->value, 0.08, 1e-9);
}

TEST(BeamSupports, HoldAnOverhang) {
  const Solved pinned(plate_text(box_to("2"), held_by(R"({"at": 0}, {"at": "4/3"})"), kAllFree));
  EXPECT_NEAR(pinned.u({2}), 2.0 / 81, 1e-12);

  const Solved sprung(plate_text(box_to("2"), held_by(R"({"at": 0, "stiffness": 10, "u": 0.1},
      {"region": {"type": "box", "min": [1.4], "max": [1.8]}, "stiffness": 5})"),
                                 kAllFree));
  const PlateSummary summary = balanced(sprung, 1e-12);
  EXPECT_NEAR(reaction_of(summary, "support2"), 1.25, 1e-12);
  EXPECT_NEAR(sprung.u({0}), 0.1 + 0.75 / 10, 1e-12);
  // Boole's rule is exact for the quartic above the column.
  const std::vector<double> u = sprung.values({1.4, 1.5, 1.6, 1.7, 1.8});
  EXPECT_NEAR((7 * (u[0] + u[4]) + 32 * (u[1] + u[3]) + 12 * u[2]) / 90, 1.25 / 5, 1e-12);
}

TEST(InnerSupports, AreRefusedWithTheCause) {
  const std::vector<std::array<std::string_view, 3>> cases{
      {R"({"at": [0.5, 0.5]})", kAllFree, "one point only"},
      {R"({"at": [0, 0]}, {"at": [0.3, 0.3]}, {"from": [0.5, 0.5], "to": [1, 1]})", kAllFree,
       "one straight line"},
      {R"({"region": {"type": "box", "min": [0.2, 0.2], "max": [0.8, 0.8]}})", kAllFree,
       "one point only"},
      {R"({"at": [0.5, 0.5]}, {"at": [0.5, 0.5]})", kClamped, "supports[1]"},
      {R"({"at": [0, 0.5], "u": 1})", kClamped, "touches \"xmin\""},
      {R"({"from": [0, 0.5], "to": [0.6, 0.5]}, {"from": [0.4, 0.5], "to": [1, 0.5]})", kClamped,
       "overlaps"},
      {R"({"from": [2, 0], "to": [2, 1]})", kClamped, "outside the plate"},
      {R"({"at": [0.5, 0.5], "name": "xmin"})", kClamped, "is taken"},
      {R"({"at": [0.5, 0.5], "to": [1, 1]})", kClamped, "give one place"}};
  for (const auto& [supports, boundary, cause] : cases) {
    const std::string text = plate_text(kUnitSquare, held_by(supports), boundary);
    EXPECT_THAT([&] { return Solved(text); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(std::string(cause))));
  }
}

TEST(InnerSupports, AreIgnoredByNoMethod) {
  const Problem problem =
      read_problem(plate_text(kUnitSquare, held_by(R"({"at": [0.5, 0.5]})"), kClamped));
  for (const Method& method : methods()) {
    EXPECT_EQ(method.why_not(problem).find("supports") == std::string::npos,
              method.name == "least_squares");
  }
}

TEST(DesignValues, AreTheExtremesAwayFromAPointLoad) {
  using std::numbers::pi;
  const PlateSummary summary =
      Solved(plate_text(kUnitDisc,
                        R"("design_distance": 0.1, "point_loads": [{"at": [0, 0], "force": 1}])",
                        kClamped))
          .summary();
  const QuantityRange moment = range_of(summary, "mx");
  EXPECT_FALSE(moment.max);
  EXPECT_NEAR(moment.min->value, -1 / (4 * pi), 1e-6);
  EXPECT_NEAR(moment.design->max->value, (1.3 * std::log(10) - 0.3) / (4 * pi), 1e-6);
  EXPECT_NEAR(range_of(summary, "qy").design->min->value, -1 / (2 * pi * 0.1), 1e-5);
  const QuantityRange twist = range_of(summary, "mxy");
  EXPECT_TRUE(twist.unbounded.empty());
  ASSERT_TRUE(twist.max);
  EXPECT_NEAR(twist.max->value, 0.7 / (8 * pi), 1e-5);
}

TEST(DesignValues, AreThoseOfTheRectangleIfACornerIsOutOfSquare) {
  const auto stress = [](std::string_view domain) {
    return range_of(Solved(problem_text(domain, kConcrete, kSupported)).summary(), "stress");
  };
  const QuantityRange skewed =
      stress(R"({"type": "polygon", "vertices": [[0, 0], [6, 0], [6.004, 4], [0, 4]]})");
  ASSERT_TRUE(skewed.design && skewed.design->max);
  EXPECT_NEAR(skewed.design->max->value / stress(box_to("6, 4")).max->value, 1, 1e-3);
}

/// A free quadrilateral on a wall, a column and two pins, each rigid or sprung.
class RandomlyHeld : public ::testing::TestWithParam<int> {
 protected:
  RandomlyHeld() : random_(GetParam()) {
    const Vec2 corner = near(2, 1.5);
    domain_ = fmt::format(R"({{"type": "polygon", "vertices": [[0, 0], [2, 0], {}, [0, 1.5]]}})",
                          text(corner));
    const std::array places{
        fmt::format(R"("from": {}, "to": {})", text(near(0.4, GetParam() % 2 == 0 ? 0.3 : -0.3)),
                    text(near(0.4, 1.1))),
        fmt::format(R"("region": {{"type": "ball", "center": {}, "radius": 0.1}})",
                    text(near(1.6, 0.3))),
        fmt::format(R"("at": {})", text(near(1.1, 1.1))), fmt::format(R"("at": {})", text(corner))};
    for (const std::string& place : places) {
      const std::string spring =
          share() < 0.5 ? "" : fmt::format(R"(, "stiffness": {})", 10 + 1000 * share());
      supports_ += fmt::format("{}{{{}{}}}", supports_.empty() ? "" : ", ", place, spring);
    }
  }

  double share() { return random_() / 0x1p32; }
  Vec2 near(double x, double y) { return {x + 0.2 * (share() - 0.5), y + 0.2 * (share() - 0.5)}; }
  static std::string text(Vec2 at) { return fmt::format("[{}, {}]", at.x, at.y); }

  [[nodiscard]] Solved under_force_at(Vec2 at) const {
    const std::string loads =
        fmt::format(R"("foundation": {}, "point_loads": [{{"at": {}, "force": 1}}])",
                    GetParam() % 3 == 2 ? 30 : 0, text(at));
    return Solved(plate_text(domain_, held_by(supports_, loads), kAllFree));
  }

 private:
  std::mt19937 random_;
  std::string domain_;
  std::string supports_;
};

TEST_P(RandomlyHeld, IsInEquilibriumAndReciprocalSlowly) {
  const Vec2 a = near(1, 0.5);
  const Vec2 b{near(1.2, 0).x, 0};
  const Solved first = under_force_at(a);
  const Solved second = under_force_at(b);
  balanced(first, 1e-5);
  ASSERT_TRUE(second.converged()) << second.result.reason;
  EXPECT_NEAR(first.u({b.x, b.y}), second.u({a.x, a.y}),
              2e-6 * std::sqrt(first.u({a.x, a.y}) * second.u({b.x, b.y})));
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomlyHeld, ::testing::Range(0, 3));

}  // namespace
}  // namespace biritz::testing
