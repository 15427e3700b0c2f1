#include <numbers>

#include "tests/plate/solved.h"

namespace biritz::testing {
namespace {

constexpr int kMoment = 0;
constexpr int kTwist = 1;
constexpr int kShear = 2;

double total_of(const CutForces& cut, int force) { return cut.quantities[force].total.value(); }

TEST(Cuts, BalanceWhatLiesBeyondThem) {
  const PlateSummary summary =
      Solved(plate_text(box_to("2, 1", R"({"type": "ball", "center": [1, 0.5], "radius": 0.2})"),
                        R"("load": 1, "point_loads": [{"at": [2, 1], "force": 1}],
         "cuts": [{"from": [1, -1], "to": [1, 2]}, {"from": [1.4, 0], "to": [1.9, 1]}, {"from": [0, 0], "to": [0, 1]}])",
                        kCantilever))
          .summary();
  const CutForces& through_hole = summary.cuts[0];
  const double half_hole = std::numbers::pi * 0.02;
  EXPECT_NEAR(through_hole.length, 0.6, 1e-12);
  EXPECT_NEAR(total_of(through_hole, kShear), 2 - half_hole, 1e-5);
  EXPECT_NEAR(total_of(through_hole, kMoment), -1.5 + 2 * 0.008 / 3, 1e-5);
  EXPECT_TRUE(std::isnan(through_hole.quantities[kMoment].values[50]));

  // The width beyond the oblique cut is 0.6 − y/2, and its lever is that along x times the cosine.
  const double cosine = 1 / std::hypot(1, 0.5);
  EXPECT_NEAR(total_of(summary.cuts[1], kShear), 1.35, 1e-5);
  EXPECT_NEAR(total_of(summary.cuts[1], kMoment), -cosine * (0.1 + (0.216 - 0.001) / 3), 1e-5);

  EXPECT_NEAR(total_of(summary.cuts[2], kMoment), -4 + 2 * half_hole, 1e-4);
  EXPECT_NEAR(total_of(summary.cuts[2], kShear), 3 - 2 * half_hole, 1e-4);
}

/// Each cut runs across a plate of width 2, at its x and in both directions.
void expect_shears(const std::string& domain, std::string_view loads, std::string_view boundary,
                   const std::vector<std::array<double, 3>>& x_right_left) {
  std::string cuts;
  for (const auto& [x, right, left] : x_right_left) {
    cuts += fmt::format(
        R"({1}{{"from": [{0}, 0], "to": [{0}, 2]}}, {{"from": [{0}, 2], "to": [{0}, 0]}})", x,
        cuts.empty() ? "" : ", ");
  }
  const PlateSummary summary =
      Solved(plate_text(domain, fmt::format(R"({}, "cuts": [{}])", loads, cuts), boundary))
          .summary();
  auto cut = summary.cuts.begin();
  for (const auto& [x, right, left] : x_right_left) {
    EXPECT_NEAR(total_of(*cut++, kShear), right, 2e-4) << x;
    EXPECT_NEAR(total_of(*cut++, kShear), -left, 2e-4) << x;
  }
}

constexpr std::string_view kOneSpan =
    R"({"on": ["xmin", "xmax"], "type": "simply_supported"}, {"type": "free"})";

TEST(Cuts, GiveTheShearOfABeamBesideLoadsAndSupportsSlowly) {
  expect_shears(box_to("4, 2"),
                R"("load": 1, "line_loads": [{"from": [2, 0.5], "to": [2, 1.5], "load": 1}],
                   "point_loads": [{"at": [1, 1], "force": 2}, {"at": [3, 0], "force": 1}])",
                kOneSpan, {{0, 6.25, 6.25}, {1, 2.25, 4.25}, {2, -0.75, 0.25}, {3, -3.75, -2.75}});
  expect_shears(box_to("4, 2"),
                R"("load": 1,
                   "supports": [{"from": [1, 0], "to": [1, 2]}, {"from": [3, 0], "to": [3, 2]}])",
                kAllFree, {{1, 2, -2}});
}

TEST(Cuts, GoAlongTheSideOfAnOpeningSlowly) {
  expect_shears(box_to("4, 2", R"({"type": "box", "min": [2.5, 0.5], "max": [3, 1.5]})"),
                R"("load": 1)", kOneSpan, {{2.5, 3.84375 - 5, 3.84375 - 5}});
}

TEST(Cuts, KeepToTheRightOfAWallWhoseEndsAreRounded) {
  const auto shear_beside = [](const char* y) {
    const std::string line = fmt::format(R"({{"from": [0.5, -{0}], "to": [0.5, {0}]}})", y);
    const Solved disc(
        plate_text(R"({"type": "ball", "center": [0, 0], "radius": 1})",
                   fmt::format(R"("load": 1, "supports": [{0}], "cuts": [{0}])", line),
                   R"({"type": "clamped"})"),
        {"solver.tolerance=1e-5"});
    return disc.summary().cuts[0].quantities[kShear].values[50];
  };
  EXPECT_NEAR(shear_beside("0.866025"), shear_beside("0.8660254037844386"), 1e-3);
}

TEST(Cuts, BalanceOneSideWhereTheyRunPartlyAlongAHeldEdgeSlowly) {
  const char* slot = R"({"type": "polygon", "name": "h", "vertices":
      [[2, 1], {"through": [2.5, 0.5]}, [3, 1], [3, 2], {"through": [2.5, 2.5]}, [2, 2]]})";
  const PlateSummary summary =
      Solved(
          plate_text(box_to("4, 3", slot), R"("load": 1, "cuts": [{"from": [2, 0], "to": [2, 3]}])",
                     R"({"on": "h.edge4", "type": "clamped"}, {"type": "free"})"),
          {"solver.tolerance=1e-4"})
          .summary();
  const double slot_area = 1 + std::numbers::pi / 4;
  EXPECT_NEAR(total_of(summary.cuts[0], kMoment), slot_area / 2 - 6, 4e-3);
  EXPECT_NEAR(total_of(summary.cuts[0], kShear), 6 - slot_area, 3e-3);
}

TEST(Cuts, HaveNoTotalMomentIfTooMuchOfItLiesInACorner) {
  const Solved plate(plate_text(
      R"({"type": "polygon", "vertices": [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]})",
      R"("load": 1, "cuts": [{"from": [0, 0], "to": [1, 1]}])", R"({"type": "simply_supported"})"));
  EXPECT_FALSE(plate.summary().cuts[0].quantities[kMoment].total);
}

TEST(Cuts, HaveNoTotalShearThroughTheEndOfAWallOnTheirRight) {
  const PlateSummary summary =
      Solved(plate_text(kUnitSquare,
                        R"("load": 1, "supports": [{"from": [0.5, 0.5], "to": [1, 0.5]}],
         "cuts": [{"from": [0.5, 0], "to": [0.5, 1]}, {"from": [0.5, 1], "to": [0.5, 0]}])",
                        kSupported))
          .summary();
  EXPECT_FALSE(summary.cuts[0].quantities[kShear].total);
  EXPECT_TRUE(summary.cuts[1].quantities[kShear].total);
}

TEST(Cuts, PassToTheRightOfPins) {
  const PlateSummary summary =
      Solved(
          plate_text(
              box_to("6, 6"),
              R"("load": 1, "supports": [{"at": [1, 1]}, {"at": [5, 1]}, {"at": [5, 5]}, {"at": [1, 5]}],
         "cuts": [{"from": [1, 0], "to": [1, 6]}, {"from": [1, 6], "to": [1, 0]}])",
              kAllFree))
          .summary();
  EXPECT_NEAR(total_of(summary.cuts[0], kShear), 18 - 6, 1e-4);
  EXPECT_NEAR(total_of(summary.cuts[1], kShear), 6, 1e-4);
  EXPECT_NEAR(total_of(summary.cuts[0], kMoment), -3, 1e-5);
  const CutQuantity& moment = summary.cuts[0].quantities[kMoment];
  EXPECT_EQ(moment.unbounded.size(), 2);
  EXPECT_NEAR(std::abs(std::abs(moment.min->at[1] - 3) - 2), 0.06, 1e-6);
}

TEST(Cuts, HaveTheExtremesOfAClampedDisc) {
  const CutForces cut =
      Solved(plate_text(kUnitDisc, R"("load": 1, "cuts": [{"from": [0.6, -1], "to": [0.6, 1]}])",
                        kClamped))
          .summary()
          .cuts[0];
  const auto moment = [](double y) { return (1.3 - 3.3 * 0.36 - 1.9 * y * y) / 16; };
  EXPECT_NEAR(cut.quantities[kMoment].max->value, moment(0), 1e-8);
  EXPECT_NEAR(cut.quantities[kMoment].min->value, moment(0.8), 1e-8);
  EXPECT_NEAR(cut.quantities[kMoment].values[75], moment(0.5), 1e-8);
  EXPECT_NEAR(cut.quantities[kTwist].min->value, -0.7 * 0.6 * 0.8 / 8, 1e-8);
  EXPECT_NEAR(total_of(cut, kShear), -0.3 * 1.6, 1e-7);
}

}  // namespace
}  // namespace biritz::testing
