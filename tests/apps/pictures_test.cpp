#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numbers>
#include <random>

#include "apps/library/mesh/section.h"
#include "apps/library/pictures/axis.h"
#include "apps/library/pictures/labeller.h"
#include "apps/library/pictures/shading.h"

namespace biritz::app {
namespace {

using testing::ElementsAre;

std::vector<std::string> labels_of(const Axis& axis) {
  std::vector<std::string> labels;
  for (const Tick& tick : axis.ticks()) labels.push_back(tick.label);
  return labels;
}

TEST(Axis, LabelsStayShortAtAnyScale) {
  const Axis plain = Axis::linear("x", -0.5, 1, 3);
  EXPECT_THAT(labels_of(plain), ElementsAre("−0.5", "0.0", "0.5", "1.0"));
  EXPECT_EQ(plain.title(), "x");

  const Axis tiny = Axis::linear("u", 0, 3e-9, 3);
  EXPECT_THAT(labels_of(tiny), ElementsAre("0", "1", "2", "3"));
  EXPECT_EQ(tiny.title(), "u (×10⁻⁹)");

  const Axis far = Axis::linear("x", 5e6 + 20, 5e6 + 50, 3);
  EXPECT_THAT(labels_of(far), ElementsAre("20", "30", "40", "50"));
  EXPECT_EQ(far.title(), "x − 5000000");
  EXPECT_EQ(far.ticks().front().value, 5e6 + 20);

  EXPECT_THAT(labels_of(Axis::logarithmic("REL", 2e-3, 0.5, 9)),
              ElementsAre("10⁻³", "10⁻²", "10⁻¹", "10⁰"));
}

TEST(Axis, AFlatRangeGetsRoom) {
  EXPECT_DOUBLE_EQ(Axis::linear("u", 0, 0, 5).share(0), 0.5);
  EXPECT_NEAR(Axis::linear("u", 7e9, 7e9, 5).share(7e9), 0.5, 1e-12);
}

TEST(Axis, ANumberIsShortAtAnyScale) {
  EXPECT_EQ(short_number(-52203.57), "−52200");
  EXPECT_EQ(short_number(0.00488897), "0.004889");
  EXPECT_EQ(short_number(2335761), "2.336×10⁶");
  EXPECT_EQ(short_number(0), "0");
}

TEST(Labeller, HidesNoInkAndNoOtherLabel) {
  Canvas canvas(200, 100);
  Labeller labeller(canvas, {0, 0, 200, 100});
  labeller.stroke(std::vector<Pixel>{{100, 0}, {100, 100}}, {kInk, 1});

  EXPECT_FALSE(labeller.label("across", {110, 50}));
  EXPECT_FALSE(labeller.label("outside", {5, 50}));
  EXPECT_TRUE(labeller.label("free", {150, 50}));
  EXPECT_FALSE(labeller.label("again", {160, 55}));
  // Its first choice, on the right, would cover the line.
  labeller.name_point("point", {80, 20}, kInk);
  EXPECT_FALSE(labeller.label("taken", {50, 20}));
}

struct Measures {
  double area = 0;
  double perimeter = 0;  ///< Of the edges that have a triangle on one side only.
};

Measures measure(const Surface& surface) {
  Measures measures;
  std::map<std::pair<int, int>, int> uses;
  for (const auto& [a, b, c] : surface.triangles) {
    const auto& nodes = surface.nodes;
    const double area = cross(nodes[b] - nodes[a], nodes[c] - nodes[a]) / 2;
    EXPECT_GT(area, 0);
    measures.area += area;
    for (const auto& edge : {std::pair(a, b), std::pair(b, c), std::pair(c, a)}) ++uses[edge];
  }
  for (const auto& [edge, count] : uses) {
    EXPECT_EQ(count, 1);
    if (uses.contains({edge.second, edge.first})) continue;
    measures.perimeter += norm(surface.nodes[edge.first] - surface.nodes[edge.second]);
  }
  return measures;
}

void expect_filled(const Domain& domain, double tolerance) {
  const Surface surface = triangulate(domain.outline(), 20);
  const Measures measures = measure(surface);
  EXPECT_NEAR(measures.area / domain.volume(), 1, tolerance);
  EXPECT_NEAR(measures.perimeter / domain.boundary_measure(), 1, tolerance);
  for (const Vec2 node : surface.nodes) {
    ASSERT_TRUE(domain.contains(Point{node.x, node.y}, domain.boundary_tolerance()));
  }
}

TEST(Surface, FillsRandomPolygonsExactly) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> radius(0.5, 2);
  for (int corners = 5; corners < 25; ++corners) {
    Polygon star;
    for (int i = 0; i < corners; ++i) {
      const double angle = 2 * std::numbers::pi * i / corners;
      star.vertices.push_back(Vec2{1e4, -300} +
                              radius(random) * Vec2{std::cos(angle), std::sin(angle)});
    }
    expect_filled(Domain(star, {{Box{{1e4 - 0.2, -300.1}, {1e4 + 0.1, -299.9}}}}), 1e-8);
  }
}

TEST(Surface, FollowsLevelEdgesAndCurves) {
  expect_filled(Domain(Polygon{{{0, 0}, {0, -1}, {-1, -1}, {-1, 1}, {1, 1}, {1, 0}}}), 1e-12);
  expect_filled(Domain(Box{{0, 0}, {1000, 1}}), 1e-12);
  expect_filled(Domain(Ellipse{{0, 0}, {2, 1}}, {{Ball{{-1, 0}, 0.3}}, {Ball{{1, 0}, 0.01}}}),
                0.02);
}

TEST(Section, CutsOnlyTheHolesInItsPlane) {
  const Domain domain(Box{{0, 0, 0}, {1, 1, 1}}, {{Ball{{0.5, 0.5, 0.5}, 0.25}}});
  EXPECT_EQ(section_of(domain, {0, 0, 0.2}).size(), 1);
  const std::vector<Loop> loops = section_of(domain, {0, 0, 0.65});
  ASSERT_EQ(loops.size(), 2);
  EXPECT_NEAR(std::get<Oval>(loops[1][0].path).radii.x, 0.2, 1e-12);
  for (const Curve& curve : loops[0]) {
    const Vec2 normal = curve.normal(0.5);
    EXPECT_EQ(domain.parts()[curve.part].name,
              std::string(normal.x != 0 ? "x" : "y") + (normal.x + normal.y > 0 ? "max" : "min"));
  }
}

TEST(Shading, ContoursOfAPlaneLieAtTheirLevels) {
  const Surface surface = triangulate(Domain(Box{{0, 0}, {1, 1}}).outline(), 7);
  std::vector<Pixel> nodes;
  std::vector<double> values;
  for (const Vec2 node : surface.nodes) {
    nodes.push_back({node.x, node.y});
    values.push_back(node.x + 2 * node.y);
  }
  const Bands bands{0, 0.7, std::vector<Colour>(5)};
  double first_length = 0;
  for (const auto& [level, from, to, spacing] : contours(surface, nodes, values, bands)) {
    EXPECT_NEAR(from.x + 2 * from.y, bands.level(level), 1e-12);
    if (level == 1) first_length += std::hypot(to.x - from.x, to.y - from.y);
  }
  EXPECT_NEAR(first_length, std::hypot(0.7, 0.35), 1e-12);
}

}  // namespace
}  // namespace biritz::app
