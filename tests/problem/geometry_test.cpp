#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include "engine/graph/node.h"
#include "solvers/geometry/sampler.h"
#include "tests/problem/support.h"

namespace biritz {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

Box cube(int dimension, double low = 0, double high = 1) {
  return {Point(dimension, low), Point(dimension, high)};
}

Polygon l_shape() { return {{{-1, -1}, {0, -1}, {0, 0}, {1, 0}, {1, 1}, {-1, 1}}}; }

Polygon turned(Polygon polygon, double angle) {
  for (Vec2& v : polygon.vertices) {
    v = {v.x * std::cos(angle) - v.y * std::sin(angle),
         v.x * std::sin(angle) + v.y * std::cos(angle)};
  }
  return polygon;
}

Domain holed(const Shape& outer, const std::vector<Shape>& shapes) {
  std::vector<Hole> holes;
  holes.reserve(shapes.size());
  for (const Shape& shape : shapes) holes.push_back({shape});
  return Domain(outer, holes);
}

std::string domain_refusal(const Shape& outer, const std::vector<Shape>& holes = {}) {
  return refusal([&] { interior_sampler(holed(outer, holes)); });
}

struct Estimate {
  double mean = 0;
  double error = 0;  ///< The standard error of the mean.
};

Estimate estimate(const Sampler& sampler, const Expr& integrand, int count = 20000) {
  double total = 0;
  double squares = 0;
  for (const double value : sample(sampler.points(count), {integrand}, 7)) {
    total += value;
    squares += value * value;
  }
  const double mean = total / count;
  return {mean, std::sqrt(std::max(0.0, squares / count - mean * mean) / count)};
}

/// The share of first draws that the sampler keeps.
double yield_of(const Sampler& sampler) {
  return estimate({sampler.position}, sampler.accept, 2000).mean;
}

/// For F = (1 + sin(k·z)) z, with z measured from a point of the domain's bounds. This holds only
/// if the measures, the normals and both densities are right.
void expect_divergence_theorem(const Domain& domain) {
  ExprVector z;
  ExprVector k;
  for (int axis = 0; axis < domain.dimension(); ++axis) {
    const double origin = std::lerp(domain.bounds().min[axis], domain.bounds().max[axis], 0.4);
    z.push_back((coordinate(axis) - origin) / domain.size());
    k.emplace_back(3.0 - axis % 3 * 2);
  }
  const Expr factor = 1 + sin(dot(k, z));
  const Expr divergence = domain.dimension() * factor + dot(k, z) * cos(dot(k, z));
  const BoundarySampler boundary = boundary_sampler(domain);
  const Estimate inside = estimate(interior_sampler(domain), divergence);
  const Estimate flux = estimate(
      boundary, domain.size() * domain.boundary_to_volume() * factor * dot(z, boundary.normal));
  EXPECT_NEAR(inside.mean, flux.mean, 4.5 * std::hypot(inside.error, flux.error));
}

void expect_points_in_place(const Domain& domain) {
  constexpr int kCount = 4000;
  const std::size_t d = domain.dimension();
  const Sampler interior = interior_sampler(domain);
  const std::vector<double> inside = sample(interior.points(kCount), interior.position, 1);
  for (std::size_t i = 0; i < kCount; ++i) ASSERT_TRUE(domain.contains({&inside[i * d], d}));

  const BoundarySampler boundary = boundary_sampler(domain);
  const auto moved = [&](double distance) {
    ExprVector position = boundary.position;
    for (std::size_t axis = 0; axis < d; ++axis) {
      position[axis] = position[axis] + distance * domain.size() * boundary.normal[axis];
    }
    return sample(boundary.points(kCount), position, 1);
  };
  const std::vector<double> on = moved(0);
  const std::vector<double> beyond = moved(1e-8);
  for (std::size_t i = 0; i < kCount; ++i) {
    ASSERT_TRUE(domain.contains({&on[i * d], d}));
    ASSERT_FALSE(domain.contains({&beyond[i * d], d}));
    ASSERT_TRUE(domain.contains({&beyond[i * d], d}, 2e-8 * domain.size()));
  }
  EXPECT_NEAR(estimate(boundary, squared_norm(boundary.normal), 100).mean, 1, 1e-12);
}

void expect_parts_drawn_by_measure(const Domain& domain) {
  constexpr int kCount = 20000;
  const BoundarySampler boundary = boundary_sampler(domain);
  std::vector<int> counts(domain.parts().size());
  for (const double part : sample(boundary.points(kCount), {boundary.part}, 2)) {
    ++counts.at(static_cast<std::size_t>(part));
  }
  for (std::size_t part = 0; part < counts.size(); ++part) {
    const double expected = kCount * domain.parts()[part].share;
    EXPECT_NEAR(counts[part], expected, 5 * std::sqrt(expected) + 2) << domain.parts()[part].name;
  }
}

void expect_sound(const Domain& domain) {
  expect_divergence_theorem(domain);
  expect_points_in_place(domain);
  expect_parts_drawn_by_measure(domain);
}

/// Shapes of every kind, in units of any size and far from the origin.
class RandomDomains {
 public:
  Domain next(int dimension) {
    scale_ = std::pow(10, between(-6, 6));
    offset_ = scale_ * between(-1e4, 1e4);
    const Shape outer = shape(Point(dimension, 0), 1);
    std::vector<Shape> holes;
    for (int attempt = 0; attempt < 12; ++attempt) {
      Point center(dimension);
      for (double& x : center) x = between(-0.9, 0.9) / (dimension - 1);
      holes.push_back(shape(center, between(0.05, 0.4)));
      if (!domain_refusal(outer, holes).empty()) holes.pop_back();
    }
    return holed(outer, holes);
  }

 private:
  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  Shape shape(Point center, double reach) {
    reach *= scale_;
    for (double& x : center) x = offset_ + scale_ * x;
    const auto kind = random_() % (center.size() == 2 ? 5 : 2);
    if (kind == 0) return Ball{center, reach};
    if (kind == 1) {
      Box box{center, center};
      for (double& x : box.min) x -= reach * between(0.2, 1);
      for (double& x : box.max) x += reach * between(0.2, 1);
      return box;
    }
    const Vec2 middle{center[0], center[1]};
    if (kind == 2) return Ellipse{middle, reach * Vec2{between(0.1, 1), between(0.1, 1)}};
    const int count = 4 + static_cast<int>(random_() % 12);
    Polygon star;
    for (int i = 0; i < count; ++i) {
      const double angle = (kind == 3 ? 2 : -2) * pi * (i + between(0, 0.8)) / count;
      star.vertices.push_back(middle +
                              reach * between(0.4, 1) * Vec2{std::cos(angle), std::sin(angle)});
    }
    return star;
  }

  std::mt19937 random_{3};
  double scale_ = 1;
  double offset_ = 0;
};

TEST(GeometryProperty, SamplersAreUniformOnRandomDomains) {
  RandomDomains domains;
  std::size_t holes = 0;
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    const Domain domain = domains.next(trial < 28 ? 2 : 3 + trial % 3);
    holes += domain.holes().size();
    expect_sound(domain);
  }
  EXPECT_GT(holes, 40);
}

TEST(GeometryProperty, OutlinesCloseAndEncloseTheArea) {
  RandomDomains domains;
  for (int trial = 0; trial < 40; ++trial) {
    const Domain domain = domains.next(2);
    const Vec2 origin = domain.curve(0).point(0);
    double area = 0;
    double length = 0;
    for (const Loop& loop : domain.outline()) {
      for (std::size_t i = 0; i < loop.size(); ++i) {
        const Curve& curve = loop[i];
        EXPECT_LE(norm(curve.point(1) - loop[(i + 1) % loop.size()].point(0)),
                  1e-10 * domain.size());
        const Vec2 beside = curve.point(0.3) + 1e-4 * domain.size() * curve.normal(0.3);
        EXPECT_NEAR(curve.nearest(beside), 0.3, 1e-7);
        for (int step = 0; step < 200; ++step) {
          area += cross(curve.point(step / 200.0) - origin, curve.velocity(step / 200.0)) / 400;
          length += norm(curve.velocity(step / 200.0)) / 200;
        }
      }
    }
    EXPECT_NEAR(area / domain.volume(), 1, 1e-9);
    EXPECT_NEAR(length / domain.boundary_measure(), 1, 1e-9);
  }
}

TEST(Geometry, CurvatureIsNegativeRoundAHole) {
  const Domain domain = holed(Ellipse{{0, 0}, {3, 2}}, {Ball{{0, 0}, 0.5}});
  EXPECT_DOUBLE_EQ(domain.curve(0).curvature(0), 3.0 / 4);
  EXPECT_DOUBLE_EQ(domain.curve(1).curvature(0.3), -2);
}

TEST(Geometry, SamplersWorkFromOneToAHundredDimensions) {
  expect_sound(Domain(Ball{{2}, 3}));
  expect_divergence_theorem(Domain(cube(100)));
  expect_divergence_theorem(Domain(Ball{Point(101, 5), 2}));
  // Half of a ball's volume lies beyond this radius.
  const Estimate outer_half = estimate(interior_sampler(Domain(Ball{Point(100, 0), 1})),
                                       squared_norm(coordinates(100)) > std::pow(0.5, 0.02), 4000);
  EXPECT_NEAR(outer_half.mean, 0.5, 4 * outer_half.error);
}

TEST(Geometry, MeasuresKeepTheirRatioWhereTheyOverflow) {
  EXPECT_NEAR(Domain(cube(200, 0, 1e6)).boundary_to_volume(), 400e-6, 1e-15);
  EXPECT_NEAR(Domain(Ball{Point(200, 0), 1e-6}).boundary_to_volume(), 200e6, 1e-3);
  EXPECT_NEAR(holed(cube(3), {Ball{{0.5, 0.5, 0.5}, 0.3}}).volume(), 1 - 0.036 * pi, 1e-15);
}

TEST(Geometry, ThinDomainsWasteFewDraws) {
  const std::vector<Domain> domains = {
      Domain(turned({{{0, 0}, {1, 0}, {1, 1e-5}, {0, 1e-5}}}, 0.7)),
      holed(Ball{{0, 0}, 1}, {Ball{{0, 0}, 1 - 1e-6}}),
      holed(Ball{{0, 0, 0}, 1}, {Ball{{4e-5, 0, 0}, 1 - 1e-4}}),
      holed(Ellipse{{0, 0}, {2, 1}}, {Ellipse{{0, 0}, {1.999, 0.999}}}),
      holed(cube(2), {cube(2, 1e-5, 1 - 1e-5)})};
  for (const Domain& domain : domains) {
    EXPECT_GT(yield_of(interior_sampler(domain)), 0.45);
    expect_points_in_place(domain);
  }
  EXPECT_THAT(domain_refusal(cube(3), {cube(3, 1e-5, 1 - 1e-5)}), HasSubstr("too little room"));
}

TEST(Geometry, EdgesThatAreNearlyUprightOrInLineAreTiled) {
  const Polygon comb{{{0, 0},
                      {1, 0},
                      {2, 0},
                      {5, 0},
                      {5, 2},
                      {4, 2},
                      {4, 1},
                      {3, 1},
                      {3, 2},
                      {2, 2},
                      {2, 1},
                      {1, 1},
                      {1, 2},
                      {0, 2}}};
  for (int eighth = 0; eighth < 8; ++eighth) expect_sound(Domain(turned(comb, eighth * pi / 4)));
}

TEST(Geometry, OutlinesWithArcsAreSound) {
  const Polygon crescent{{{-1, 0}, {1, 0}}, {-2.9, 3.1}};
  const Polygon keyhole{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}, {1e-8, -1.5, 5.5, 0}};
  const Polygon slot{{{0.3, 1.5}, {0.7, 1.5}, {0.7, 2}, {0.3, 2}}, {pi, 0, pi, 0}};
  for (const double angle : {0.0, pi / 2, 2.1}) {
    expect_sound(Domain(turned(crescent, angle)));
    expect_sound(holed(turned(keyhole, angle), {turned(slot, angle)}));
  }
}

TEST(Geometry, LargeOutlinesMakeSmallGraphs) {
  Polygon gear;
  for (int i = 0; i < 10000; ++i) {
    const double angle = 2 * pi * i / 10000;
    gear.vertices.push_back((1 + 0.01 * (i % 2)) * Vec2{std::cos(angle), std::sin(angle)});
  }
  const Domain domain(gear);
  EXPECT_LT(topological_order(interior_sampler(domain).position).size(), 30);
  EXPECT_LT(topological_order(boundary_sampler(domain).position).size(), 30);
  const Estimate second_moment = estimate(interior_sampler(domain), squared_norm(coordinates(2)));
  EXPECT_NEAR(second_moment.mean, 1.01 / 2, 4 * second_moment.error);
}

TEST(Geometry, SomePartsCanBeDrawnAlone) {
  const Domain domain = holed(cube(2), {Ball{{0.5, 0.5}, 0.1}});
  const BoundarySampler sampler = boundary_sampler(domain, std::vector{1, 4});
  const Estimate on_xmax = estimate(sampler, equal(coordinate(0), 1) * equal(sampler.part, 1));
  EXPECT_NEAR(on_xmax.mean, 1 / (1 + 0.2 * pi), 4 * on_xmax.error);
}

TEST(Geometry, EdgesKeepTheirNamesInEitherDirection) {
  const Domain clockwise(Polygon{{{0, 0}, {0, 1}, {2, 0}}});
  EXPECT_EQ(clockwise.parts()[0].name, "edge1");
  EXPECT_EQ(clockwise.curve(0).normal(0.5), (Vec2{-1, 0}));
  const Domain ducted(cube(4), {{cube(4, 0.2, 0.3), "duct"}, {Ball{Point(4, 0.6), 0.1}}});
  EXPECT_EQ(ducted.parts()[7].name, "x4max");
  EXPECT_EQ(ducted.parts()[10].name, "duct.ymin");
  EXPECT_EQ(ducted.parts()[16].name, "hole2");
}

TEST(Geometry, ContainsItsCornersButNotItsNotch) {
  const Domain domain(l_shape());
  for (const Vec2 v : l_shape().vertices) EXPECT_TRUE(domain.contains(Point{v.x, v.y}));
  EXPECT_TRUE(domain.contains(Point{-0.5, 0}));
  EXPECT_FALSE(domain.contains(Point{-1.5, 0}));
  EXPECT_FALSE(domain.contains(Point{0.5, -0.5}));
  EXPECT_FALSE(domain.contains(Point{NAN, 0.5}));
  EXPECT_FALSE(Domain(cube(3)).contains(Point{NAN, 0.5, 0.5}));
}

TEST(Geometry, UnsoundShapesAreRefused) {
  EXPECT_THAT(domain_refusal(Box{{0, 1}, {1, 1}}), HasSubstr("empty: along y"));
  EXPECT_THAT(domain_refusal(Ellipse{{0, 0}, {1, -1}}), HasSubstr("must be positive"));
  EXPECT_THAT(domain_refusal(Polygon{{{0, 0}, {1, 1}}}), HasSubstr("at least 3"));
  EXPECT_THAT(domain_refusal(Polygon{{{0, 0}, {1, 0}, {1, 0}, {0, 1}}}),
              HasSubstr("2 and 3 coincide"));
  EXPECT_THAT(domain_refusal(Polygon{{{0, 0}, {1, 1}, {1, 0}, {0, 1}}}),
              HasSubstr("edge1 and edge3"));
  EXPECT_THAT(domain_refusal(Polygon{{{0, 0}, {2, 2}, {1, 1}}}), HasSubstr("cross or touch"));
  EXPECT_THAT(domain_refusal(Polygon{{{0, 0}, {2, 0}, {2, 2}, {1, 0}, {0, 2}}}),
              HasSubstr("cross or touch"));
  EXPECT_THAT(domain_refusal(cube(2, 1e12, 1e12 + 1)), HasSubstr("too few digits"));
  EXPECT_THAT(domain_refusal(cube(2, 0, 1e300)), HasSubstr("limit"));
  EXPECT_THAT(domain_refusal(cube(257)), HasSubstr("256"));
  EXPECT_THAT(domain_refusal(cube(1), {cube(1, 0.4, 0.6)}), HasSubstr("in two"));
  EXPECT_THAT(domain_refusal(cube(3), {cube(2, 0.4, 0.6)}), HasSubstr("this hole is 2-D"));
}

TEST(Geometry, HolesMustLieInside) {
  const std::vector<std::pair<Shape, Shape>> cases = {
      {cube(2), Ball{{0.5, 0.5}, 0.5}},
      {cube(2), Ball{{3, 3}, 0.5}},
      {cube(2), Ball{{0.5, 0.5}, 2}},
      {cube(2), cube(2, 0, 0.5)},
      {l_shape(), Ball{{0.5, -0.5}, 0.1}},
      {l_shape(), Polygon{{{-0.1, -0.5}, {0.5, 0.1}, {-0.5, 0.5}}}},
      {Ellipse{{0, 0}, {2, 1}}, Ellipse{{0, 0.1}, {0.2, 0.9}}},
      {Ball{{0, 0}, 1}, cube(2, -0.1, 0.8)},
      {cube(3), Ball{{0.5, 0.5, 0.8}, 0.2}},
      {Ball{{0, 0, 0}, 1}, cube(3, -0.6, 0.1)}};
  for (const auto& [outer, hole] : cases) {
    EXPECT_THAT(domain_refusal(outer, {hole}), HasSubstr("hole1 leaves the domain"));
  }
}

TEST(Geometry, HolesMustLieApart) {
  const std::vector<std::vector<Shape>> cases = {
      {Ball{{0, 0}, 1}, Ball{{2, 0}, 1}},
      {Ball{{0, 0}, 1}, Ball{{0, 0}, 1}},
      {Ball{{0, 0}, 1}, Ball{{0, 0}, 2}},
      {cube(2, -2, 2), l_shape()},
      {Ellipse{{0, 0}, {3, 0.1}}, Ellipse{{1, 1}, {0.1, 3}}},
      {cube(2), cube(2, 1, 2)},
      {cube(3), cube(3, 1, 2)},
      {cube(3), Ball{{1.5, 1.5, 0.5}, 0.8}}};
  for (const std::vector<Shape>& holes : cases) {
    EXPECT_THAT(domain_refusal(cube(dimension_of(holes[0]), -9, 9), holes),
                HasSubstr("hole1 and hole2 overlap"));
  }
  EXPECT_EQ(domain_refusal(cube(3, -9, 9), {cube(3), Ball{{1.5, 1.5, 0.5}, 0.7}}), "");
  EXPECT_EQ(domain_refusal(cube(2, -9, 9), {l_shape(), Ball{{0.5, -0.5}, 0.499999}}), "");
}

}  // namespace
}  // namespace biritz
