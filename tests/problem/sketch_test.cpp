#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "solvers/geometry/sketch/sketch.h"
#include "solvers/problem/reader.h"
#include "tests/problem/support.h"

namespace biritz {
namespace {

using std::numbers::pi;
using testing::ElementsAre;
using testing::HasSubstr;

Domain drawn(const std::string& vertices, const std::string& more = "") {
  return read_problem(fmt::format(R"({{"domain": {{"type": "polygon", "vertices": [{}]{}}},
                 "equation": {{"type": "poisson"}}, "boundary": [{{"type": "dirichlet"}}]}})",
                                  vertices, more),
                      "problem", {})
      .domain;
}

std::vector<std::string> names_of(const Domain& domain) {
  std::vector<std::string> names;
  for (const Part& part : domain.parts()) names.push_back(part.name);
  return names;
}

int corners_of(const Domain& domain) {
  const Loop& loop = domain.outline()[0];
  int count = 0;
  for (std::size_t i = 0; i < loop.size(); ++i) {
    count += std::abs(turn_between(loop[i], loop[(i + 1) % loop.size()])) > 1e-9 ? 1 : 0;
  }
  return count;
}

Vec2 rounded(Vec2 at) { return {std::round(at.x * 1e6) / 1e6, std::round(at.y * 1e6) / 1e6}; }

TEST(Sketch, AnArcIsOneEdgeAndAFilletGoesWithItsTwo) {
  const Domain domain =
      drawn(R"([0, 0], [12, 0], {"through": [16, 4]}, [12, 8], {"at": [0, 8], "fillet": 1})");
  EXPECT_THAT(names_of(domain), ElementsAre("edge1", "edge2", "edge3", "edge3", "edge4", "edge4"));
  EXPECT_NEAR(domain.volume(), 96 + 8 * pi - (1 - pi / 4), 1e-12);
  EXPECT_NEAR(domain.bounds().max[0], 16, 1e-14);
  EXPECT_TRUE(domain.contains(Point{12, 4}));
  EXPECT_FALSE(domain.contains(Point{0.1, 7.9}));
}

TEST(Sketch, FilletsMeetArcsAndMayUseUpAnEdge) {
  EXPECT_EQ(corners_of(drawn(R"({"at": [-1, 0], "fillet": 0.2}, {"at": [1, 0], "fillet": 0.3},
                                {"through": [0, 1]})")),
            0);
  const Domain disc = drawn(R"({"at": [0, 0], "fillet": 1}, {"at": [0, 2], "fillet": 1},
                               {"at": [2, 2], "fillet": 1}, {"at": [2, 0], "fillet": 1})");
  EXPECT_NEAR(disc.volume(), pi, 1e-13);
}

TEST(Sketch, ExportedEdgesKeepTheNumbersThatTheUserCounted) {
  const Domain domain = drawn(
      "[0, 0, 0], [1, 0, 0], [1, 1e-7, 0], [1.000001, 0.5, 0], [1, 1, 0], [0, 1, 0], [0, 0, 0]");
  EXPECT_THAT(names_of(domain), ElementsAre("edge1", "edge3", "edge4", "edge5", "edge6"));
  EXPECT_EQ(corners_of(domain), 4);
  EXPECT_TRUE(domain.contains(Point{1.000001, 0.5}, domain.boundary_tolerance()));
}

TEST(Sketch, KeepsWhatIsThinOrNearlyStraightOnPurpose) {
  EXPECT_EQ(corners_of(drawn("[0, 0], [1, 0], [1, 1e-6], [0, 1e-6]")), 4);
  EXPECT_EQ(corners_of(drawn("[0, 0], [0.5, 1e-4], [1, 0], [1, 1], [0, 1]")), 5);
  EXPECT_EQ(corners_of(drawn("[0, 0], [2, 0], [2, 1], [1, 1], [1, 1.000001], [2, 1.000001], "
                             "[2, 2], [0, 2]")),
            8);
}

TEST(Sketch, SmoothingFindsLinesAndCirclesInRoundedPoints) {
  std::vector<Vertex> stadium;
  for (const double side : {1, -1}) {
    for (int i = 0; i <= 40; ++i) {
      const Vec2 at = Vec2{0.5, 0} + rotated({0, -0.5}, pi * i / 40);
      stadium.push_back({rounded(rotated(side * at, 0.3))});
    }
  }
  const Domain domain(polygon_of(stadium, true));
  EXPECT_EQ(corners_of(domain), 0);
  EXPECT_NEAR(domain.volume(), 1 + pi / 4, 3e-6);
  for (const Curve& curve : domain.outline()[0]) {
    if (!curve.is_straight()) {
      EXPECT_NEAR(curve.curvature(0.5), 2, 1e-3);
    }
  }
}

TEST(Sketch, ASmoothCurveKeepsItsPlainCorners) {
  std::vector<Vertex> half_ellipse;
  for (int i = 0; i <= 30; ++i) {
    half_ellipse.push_back({{2 * std::cos(pi * i / 30), std::sin(pi * i / 30)}});
  }
  const Domain domain(polygon_of(half_ellipse, true));
  EXPECT_EQ(corners_of(domain), 2);
  EXPECT_NEAR(domain.volume(), pi, 2e-4);
}

TEST(Sketch, SaysWhatCannotBeDrawn) {
  for (const auto& [vertices, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"({"through": [0, 1]}, [-1, 0], [1, 0])", "vertices[0]: an arc must come right after"},
           {R"([0, 0], {"through": [1, 1]})", "a whole circle takes two arcs"},
           {R"([0, 0], {"through": [2, 0]}, [1, 0], [0, 1])", "as edge1 should"},
           {R"([0, 0], {"through": [1, 0]}, [2, 0])", "at least 3"},
           {R"([0, 0], [1, 0], {"at": [1, 1], "fillet": 2}, [0, 1])",
            "(1, 1) has no room on edge2"},
           {R"([0, 0], {"at": [1, 0], "fillet": 0.6}, {"at": [1, 1], "fillet": 0.6}, [0, 1])",
            "no room on edge2"},
           {R"([0, 0], [1, 0], {"at": [1, 1], "fillet": -1})", "vertices[2].fillet"},
           {R"([0, 0], [4, 0], [4, 1], {"through": [2, -0.1]}, [0, 1])", "edge1 and edge3"},
           {R"([0, 0], [4, 0], {"through": [2.5, -0.2]}, [2, 1], [0, 3])", "edge1 and edge2"},
           {"[0, 0, 0], [1, 0, 0], [1, 1, 2]", "has 3 coordinates"}}) {
    const std::string& text = vertices;
    EXPECT_THAT(refusal([&] { drawn(text); }), HasSubstr(cause));
  }
  EXPECT_THAT(refusal([] {
                drawn(R"([-1, 0], [1, 0], {"through": [0, 1]})",
                      R"(, "holes": [{"type": "ball", "center": [0.6, 0.6], "radius": 0.16}])");
              }),
              HasSubstr("hole1 leaves the domain"));
}

}  // namespace
}  // namespace biritz
