#include <array>
#include <numbers>
#include <random>

#include "solvers/geometry/curve.h"
#include "tests/plate/solved.h"

namespace biritz::testing {
namespace {

/// Expects that no converged value at the points lies beyond an extreme, and that each extreme is
/// the value at its place.
void expect_true_extremes(const Solved& solved, const std::vector<double>& points) {
  struct Quantity {
    const char* name;
    double PlateForces::* member;
    int order;
  };
  const PlateSummary summary = solved.summary();
  const std::vector<PlateForces> dense = solved.checked_forces(points);
  for (const auto& [name, member, order] :
       {Quantity{"u", &PlateForces::u, 0}, Quantity{"mx", &PlateForces::mx, 2},
        Quantity{"my", &PlateForces::my, 2}, Quantity{"mxy", &PlateForces::mxy, 2},
        Quantity{"qx", &PlateForces::qx, 3}, Quantity{"qy", &PlateForces::qy, 3},
        Quantity{"stress", &PlateForces::stress, 2}}) {
    SCOPED_TRACE(name);
    const QuantityRange range = range_of(summary, name);
    if (!range.unbounded.empty()) continue;
    ASSERT_TRUE(range.min && range.max);
    const double slack = 1e-5 * (range.max->value - range.min->value);
    double least = INFINITY;
    double greatest = -least;
    for (const PlateForces& forces : dense) {
      if (!forces.has_converged(order)) continue;
      least = std::min(least, forces.*member);
      greatest = std::max(greatest, forces.*member);
    }
    EXPECT_GE(least, range.min->value - slack);
    EXPECT_LE(greatest, range.max->value + slack);
    EXPECT_NEAR(solved.checked_forces(range.max->at)[0].*member, range.max->value, slack);
  }
  EXPECT_NEAR(summary.total_reaction / summary.total_load, 1, 1e-6);
}

TEST(Extremes, OfTheShearExistInAcuteSupportedCorners) {
  for (const char* apex : {"0.24, 1.19", "0.68, 0.74", "0.5, 0.6", "0.33, 0.89", "0.8, 0.62"}) {
    SCOPED_TRACE(apex);
    const std::string triangle =
        fmt::format(R"({{"type": "polygon", "vertices": [[0, 0], [1, 0], [{}]]}})", apex);
    const QuantityRange shear =
        range_of(Solved(plate_text(triangle, R"("load": 1)", kSupported)).summary(), "qx");
    EXPECT_TRUE(shear.unbounded.empty());
    EXPECT_TRUE(shear.min && shear.max);
  }
}

/// A rectangle, a strip or a disc of any size and place, under a few small or thin patches.
class RandomSlab {
 public:
  explicit RandomSlab(int seed)
      : random_(seed),
        length_(std::pow(10, between(-2, 4))),
        origin_(length_ * Vec2{between(-3, 3), between(-3, 3)}),
        is_disc_(seed % 4 == 3),
        width_(is_disc_ ? 1 : between(0.5, 1) / (seed % 4 == 2 ? 15 : 1)) {
    std::string patches;
    for (int i = 0; i <= seed % 3; ++i) patches += (i > 0 ? ", " : "") + patch();
    std::string boundary;
    for (const char* side : {"xmin", "xmax", "ymin"}) {
      constexpr std::array kKinds{"clamped", "simply_supported", "guided", "free"};
      if (is_disc_) break;
      boundary += fmt::format(R"({{"on": "{}", "type": "{}"}}, )", side,
                              kKinds[random_() % (seed % 4 == 1 ? 4 : 3)]);
    }
    const double foundation = seed % 5 == 3 ? std::pow(between(3, 30) / length_, 4) : 0;
    text = plate_text(
        is_disc_ ? disc({0.5, 0.5}, 0.5) : box({0, 0}, {1, width_}),
        fmt::format(R"("thickness": {}, "foundation": {}, "load": {}, "patch_loads": [{}])",
                    length_ / 500, foundation, seed % 2, patches),
        boundary + std::string(kClamped));
  }

  /// All over the plate, and on and beside each edge and rim.
  std::vector<double> dense_points(const Solved& solved) {
    std::vector<double> points;
    const auto add = [&](Vec2 at) {
      const Point point{origin_.x + length_ * at.x, origin_.y + length_ * at.y};
      if (solved.problem.domain.contains(point, 1e-12 * length_))
        points.insert(points.end(), point.begin(), point.end());
    };
    for (int i = 0; i < 3000; ++i) add({between(0, 1), between(0, width_)});
    for (const Curve& curve : curves_) {
      for (int i = 0; i <= 100; ++i) {
        const double t = i / 100.0;
        const double distance = width_ * std::pow(10, between(-3, -1));
        for (const double side : {-1, 0, 1})
          add(curve.point(t) + side * distance * curve.normal(t));
      }
    }
    return points;
  }

  std::string text;

 private:
  double between(double low, double high) { return std::lerp(low, high, random_() / 0x1p32); }

  [[nodiscard]] std::string place(Vec2 at) const {
    return fmt::format("[{}, {}]", origin_.x + length_ * at.x, origin_.y + length_ * at.y);
  }

  std::string disc(Vec2 centre, double radius) {
    curves_.push_back({Oval{centre, {radius, radius}}});
    return fmt::format(R"({{"type": "ball", "center": {}, "radius": {}}})", place(centre),
                       length_ * radius);
  }

  std::string box(Vec2 low, Vec2 high) {
    const std::array corners{low, Vec2{high.x, low.y}, high, Vec2{low.x, high.y}};
    for (int i = 0; i < 4; ++i) curves_.push_back({Segment{corners[i], corners[(i + 1) % 4]}});
    return fmt::format(R"({{"type": "box", "min": {}, "max": {}}})", place(low), place(high));
  }

  std::string patch() {
    const Vec2 centre{between(0.2, 0.8), width_ * between(0.2, 0.8)};
    const Vec2 half = width_ * Vec2{std::pow(10, between(-3, -1)), std::pow(10, between(-3, -1))};
    const bool is_round = random_() % 2 == 0;
    const double load =
        between(0.02, 0.1) * width_ * width_ / half.x / (is_round ? half.x : half.y);
    return fmt::format(R"({{"region": {}, "load": {}}})",
                       is_round ? disc(centre, half.x) : box(centre - half, centre + half), load);
  }

  std::mt19937 random_;
  double length_;
  Vec2 origin_;
  bool is_disc_;
  double width_;  ///< As a share of the length, like the curves.
  std::vector<Curve> curves_;
};

class RandomSlabs : public ::testing::TestWithParam<int> {};

TEST_P(RandomSlabs, HaveNoValueBeyondTheirExtremes) {
  RandomSlab slab(GetParam());
  SCOPED_TRACE(slab.text);
  const Solved solved(slab.text);
  ASSERT_TRUE(solved.converged()) << solved.result.reason;
  expect_true_extremes(solved, slab.dense_points(solved));
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomSlabs, ::testing::Range(0, 12));

TEST(Extremes, OfShearLieOnTheRimOfASmallPatch) {
  // The rim of a centred disc carries the disc's load.
  const PlateSummary summary =
      Solved(plate_text(kUnitDisc, R"j("load": "1e6*(hypot(x, y) < 0.002)")j", kClamped)).summary();
  EXPECT_NEAR(range_of(summary, "qx").max->value, 1000, 1e-4);
  EXPECT_NEAR(range_of(summary, "qy").min->value, -1000, 1e-4);
}

TEST(Extremes, OfALongStripLieNearItsEnds) {
  const PlateSummary summary =
      Solved(
          plate_text(R"({"type": "box", "min": [0, 0], "max": [1, 60]})", R"("load": 1)", kClamped))
          .summary();
  const Extreme deepest = range_of(summary, "u").max.value();
  EXPECT_NEAR(deepest.value, 0.0026112, 1e-7);  // The middle has 1/384, or 0.0026042.
  EXPECT_NEAR(std::abs(deepest.at[1] - 30), 28.59, 0.01);
}

TEST(Extremes, AreGivenWhereALineLoadMeetsAnEdge) {
  const Solved solved(
      plate_text(kUnitSquare, R"j("load": "100*(abs(x - 0.8) < 0.004)*(y < 0.15)")j", kClamped));
  std::vector<double> points;
  for (int i = 0; i <= 200; ++i) points.insert(points.end(), {0.79 + 1e-4 * i, 0});
  const PlateSummary summary = solved.summary();
  const QuantityRange shear = range_of(summary, "qx");
  ASSERT_TRUE(shear.min && shear.max);
  for (const PlateForces& forces : solved.checked_forces(points)) {
    EXPECT_LT(forces.qx, 1.002 * shear.max->value);
  }
}

TEST(Extremes, LeaveOutTheSwingsAtACantileversCorners) {
  for (const char* tolerance : {"solver.tolerance=1e-6", "solver.tolerance=1e-10"}) {
    const Solved solved(plate_text(kUnitSquare, R"("load": 1)", kCantilever), {tolerance});
    const QuantityRange moment = range_of(solved.summary(), "mx");
    EXPECT_NEAR(moment.min->value, -0.53117, 1e-5);
    EXPECT_LT(moment.max->value, 0.002);
    EXPECT_EQ(moment.left_out.size(), 2);
    const std::vector<PlateForces> forces = solved.checked_forces({0, 0, 0, 1e-4, 0, 0.01});
    EXPECT_TRUE(forces[0].has_converged(2));
    EXPECT_EQ(forces[0].moment(), 0);
    EXPECT_FALSE(forces[1].has_converged(2));
    EXPECT_TRUE(forces[2].has_converged(2));
  }
}

TEST(Extremes, LeaveOutSwingsThatBeginFurtherFromTheCorner) {
  for (const char* loads :
       {R"("load": 1, "poisson_ratio": 0.49)", R"("point_loads": [{"at": [1, 1], "force": 1}])"}) {
    const QuantityRange moment =
        range_of(Solved(plate_text(kUnitSquare, loads, kCantilever)).summary(), "mx");
    EXPECT_LT(moment.max->value, -0.1 * moment.min->value) << loads;
  }
}

TEST(Totals, BalanceOnAWideFoundationSlowly) {
  for (
      const char* loads :
      {R"("patch_loads": [{"region": {"type": "ball", "center": [0.3, 0.1], "radius": 0.002}, "load": "3/pi/0.002^2"}])",
       R"("point_loads": [{"at": [0.97, 0], "force": 3}])"}) {
    const PlateSummary summary =
        Solved(plate_text(kUnitDisc, fmt::format(R"("foundation": 1e6, {})", loads),
                          R"({"type": "free"})"))
            .summary();
    EXPECT_NEAR(summary.total_load, 3, 1e-7);
    EXPECT_NEAR(summary.total_reaction, 3, 1e-6);
  }
}

TEST(Totals, BalanceWhereTheShearIsRough) {
  const Solved solved(
      plate_text(kUnitDisc, R"("foundation": 0)", kClamped,
                 R"j("exact": "(x^2 + y^2)^2/64 + (x - 1.05)/((x - 1.05)^2 + y^2)/10")j"));
  ASSERT_TRUE(solved.converged());
  EXPECT_NEAR(solved.summary().total_reaction, std::numbers::pi, 1e-4);
}

TEST(PlateForces, AreRightOrUnconvergedBesideAPoleOfTheData) {
  // u is harmonic, so there is no shear.
  const Solved solved(
      plate_text(kUnitDisc, R"("load": 0)", R"({"type": "clamped"})",
                 R"j("exact": "(x - 1.03)/((x - 1.03)^2 + y^2)", "solver": {"tolerance": 1e-2})j"));
  std::vector<double> points;
  for (int i = 0; i < 200; ++i) {
    for (const double radius : {1.0, 0.99, 0.5}) {
      const double angle = std::numbers::pi * std::pow(i / 200.0, 2);
      points.insert(points.end(), {radius * std::cos(angle), radius * std::sin(angle)});
    }
  }
  int converged = 0;
  for (const PlateForces& forces : solved.checked_forces(points)) {
    if (!forces.has_converged(3)) continue;
    ++converged;
    EXPECT_LT(forces.shear(), 3 * forces.of_shear.allowed);
  }
  EXPECT_GT(converged, 0);
  EXPECT_LT(converged, 600);
  const QuantityRange shear = range_of(solved.summary(), "qx");
  EXPECT_FALSE(shear.max);
}

}  // namespace
}  // namespace biritz::testing
