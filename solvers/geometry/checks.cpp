#include "solvers/geometry/checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace biritz {
namespace {

/// With these, a volume in `kMaxDimension` dimensions fits a long double.
constexpr double kLargestCoordinate = 1e15;
constexpr double kSmallestSize = 1e-15;
/// Lengths below this fraction of the domain's size count as 0.
constexpr double kResolution = 1e-9;

double reach_of(const Box& bounds) {
  double reach = 0;
  for (std::size_t axis = 0; axis < bounds.min.size(); ++axis) {
    reach = std::max({reach, std::abs(bounds.min[axis]), std::abs(bounds.max[axis])});
  }
  return reach;
}

void check_box(const Box& box, int index, double gap) {
  for (std::size_t axis = 0; axis < box.min.size(); ++axis) {
    if (box.max[axis] - box.min[axis] > gap) continue;
    throw ShapeError(index,
                     fmt::format("the box is empty: along {}, max ({}) must exceed min ({})",
                                 axis_name(static_cast<int>(axis)), box.max[axis], box.min[axis]) +
                         (box.max[axis] > box.min[axis] ? fmt::format(" by {:.2g}", gap) : ""));
  }
}

void check_radius(double radius, int index, double gap) {
  if (radius > std::max(gap, 0.0)) return;
  throw ShapeError(index, radius > 0 ? fmt::format("the radius {} must exceed {:.2g}", radius, gap)
                                     : fmt::format("the radius {} must be positive", radius));
}

void check_polygon(const Polygon& polygon, int index, double gap) {
  const std::vector<Vec2>& vertices = polygon.vertices;
  const bool has_arcs = std::ranges::any_of(polygon.turns, [](double turn) { return turn != 0; });
  if (vertices.size() < (has_arcs ? 2 : 3)) {
    throw ShapeError(index, "a polygon needs at least 3 different vertices, or 2 with an arc");
  }
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    const std::size_t next = (i + 1) % vertices.size();
    if (norm(vertices[next] - vertices[i]) > gap) continue;
    throw ShapeError(index, fmt::format("vertices {} and {} coincide, at ({}, {})", i + 1, next + 1,
                                        vertices[i].x, vertices[i].y));
  }
}

void check_shape(const Shape& shape, int index, double gap) {
  if (const auto* box = std::get_if<Box>(&shape)) check_box(*box, index, gap);
  if (const auto* ball = std::get_if<Ball>(&shape)) check_radius(ball->radius, index, gap);
  if (const auto* polygon = std::get_if<Polygon>(&shape)) check_polygon(*polygon, index, gap);
  if (const auto* ellipse = std::get_if<Ellipse>(&shape)) {
    check_radius(std::min(ellipse->radii.x, ellipse->radii.y), index, gap);
  }
  if (!(reach_of(bounds_of(shape)) <= kLargestCoordinate)) {
    throw ShapeError(index,
                     fmt::format("a coordinate passes the limit of {:g}", kLargestCoordinate));
  }
}

void check_dimension(const Shape& shape, int index, int dimension) {
  const auto* box = std::get_if<Box>(&shape);
  if (box != nullptr && box->min.size() != box->max.size()) {
    throw ShapeError(index, fmt::format("min has {} coordinates, but max has {}", box->min.size(),
                                        box->max.size()));
  }
  if (dimension_of(shape) == dimension) return;
  throw ShapeError(index, fmt::format("this hole is {}-D, but the domain is {}-D",
                                      dimension_of(shape), dimension));
}

void check_counts(const Shape& outer, const std::vector<Hole>& holes) {
  const int dimension = dimension_of(outer);
  if (dimension < 1 || dimension > kMaxDimension) {
    throw ShapeError(0, fmt::format("the dimension is {}, but the limits are 1 and {}", dimension,
                                    kMaxDimension));
  }
  if (dimension == 1 && !holes.empty()) {
    throw ShapeError(1, "a hole would cut a 1-D domain in two; solve each piece by itself");
  }
  if (std::ssize(holes) > kMaxHoleCoordinates / dimension) {
    throw ShapeError(0, fmt::format("{} holes pass the limit of {} in {}-D", holes.size(),
                                    kMaxHoleCoordinates / dimension, dimension));
  }
  const auto vertices_of = [](const Shape& shape) {
    const auto* polygon = std::get_if<Polygon>(&shape);
    return polygon == nullptr ? 0 : std::ssize(polygon->vertices);
  };
  auto vertices = vertices_of(outer);
  for (const Hole& hole : holes) vertices += vertices_of(hole.shape);
  if (vertices > kMaxVertices) {
    throw ShapeError(0, fmt::format("{} vertices pass the limit of {}", vertices, kMaxVertices));
  }
}

void check_scale(const Box& bounds) {
  const double size = longest_side(bounds);
  if (size < kSmallestSize) {
    throw ShapeError(
        0, fmt::format("its size, {:g}, is below the limit of {:g}", size, kSmallestSize));
  }
  if (size < kResolution * reach_of(bounds)) {
    throw ShapeError(0,
                     fmt::format("its size, {:g}, is below {:g} of its distance from the origin, "
                                 "which leaves the coordinates too few digits; move it closer",
                                 size, kResolution));
  }
}

[[noreturn]] void refuse_hole(const Domain& domain, int hole, int other) {
  if (other == 0) {
    throw ShapeError(hole,
                     fmt::format("{} leaves the domain, or touches its boundary. A hole must "
                                 "lie wholly inside; for a notch, use a polygon as the domain",
                                 domain.shape_name(hole)));
  }
  throw ShapeError(hole, fmt::format("{} and {} overlap or touch; holes must lie apart",
                                     domain.shape_name(other), domain.shape_name(hole)));
}

/// As `meet`, but edges that follow each other may share their vertex.
bool collide(const Curve& a, const Curve& b, bool neighbours, double gap) {
  if (!neighbours) return meet(a, b, gap);
  return a.end() == b.start() ? meet_again(a, b, gap) : meet_again(b, a, gap);
}

void check_crossings(const Domain& domain, const CurveTree& curves, double gap) {
  const std::vector<Part>& parts = domain.parts();
  for (int index = 0; index < std::ssize(parts); ++index) {
    const Part& part = parts[index];
    const Curve& curve = domain.curve(index);
    const auto sides = std::ssize(domain.outline()[part.shape]);
    const bool is_box = std::holds_alternative<Box>(domain.shape(part.shape));
    curves.search(extent_of(curve).grown(gap), [&](const Curve& earlier) {
      const Part& other = parts[earlier.part];
      const bool same_shape = other.shape == part.shape;
      if (earlier.part >= index || (same_shape && is_box)) return;
      const int apart = part.face - other.face;
      if (!collide(curve, earlier, same_shape && (apart == 1 || apart == sides - 1), gap)) return;
      if (!same_shape) refuse_hole(domain, part.shape, other.shape);
      throw ShapeError(part.shape,
                       fmt::format("the polygon's edges cross or touch: {} and {}. List the "
                                   "vertices in their order along the boundary",
                                   other.name, part.name));
    });
  }
}

/// As no loops cross, one point of each hole tells which shapes enclose it.
void check_nesting(const Domain& domain, const CurveTree& curves) {
  for (int hole = 1; hole < std::ssize(domain.outline()); ++hole) {
    std::set<int> enclosing;
    curves.cast_ray(domain.outline()[hole].front().point(0), [&](const Curve& curve) {
      const int shape = domain.parts()[curve.part].shape;
      if (shape != hole && !enclosing.insert(shape).second) enclosing.erase(shape);
    });
    if (!enclosing.contains(0)) refuse_hole(domain, hole, 0);
    const int last = *enclosing.rbegin();
    if (last != 0) refuse_hole(domain, std::max(hole, last), std::min(hole, last));
  }
}

/// How far a box or a ball stays inside another.
double clearance_inside(const Shape& outer, const Shape& hole) {
  if (const auto* ball = std::get_if<Ball>(&hole)) {
    return -signed_distance(outer, ball->center) - ball->radius;
  }
  const auto& box = std::get<Box>(hole);
  const auto* ball = std::get_if<Ball>(&outer);
  if (ball == nullptr) {
    return -std::max(signed_distance(outer, box.min), signed_distance(outer, box.max));
  }
  Point farthest = box.min;
  for (std::size_t axis = 0; axis < farthest.size(); ++axis) {
    if (box.min[axis] + box.max[axis] > 2 * ball->center[axis]) farthest[axis] = box.max[axis];
  }
  return -signed_distance(outer, farthest);
}

/// Positive if two boxes or balls lie apart.
double clearance_between(const Shape& a, const Shape& b) {
  if (const auto* ball = std::get_if<Ball>(&a)) {
    return signed_distance(b, ball->center) - ball->radius;
  }
  if (std::holds_alternative<Ball>(b)) return clearance_between(b, a);
  const auto& first = std::get<Box>(a);
  const auto& second = std::get<Box>(b);
  double widest = 0;
  for (std::size_t axis = 0; axis < first.min.size(); ++axis) {
    widest =
        std::max({widest, first.min[axis] - second.max[axis], second.min[axis] - first.max[axis]});
  }
  return widest;
}

}  // namespace

double rounding_error(const Box& bounds) {
  return 8 * std::numeric_limits<double>::epsilon() * reach_of(bounds);
}

double least_gap(const Box& bounds) {
  return kResolution * longest_side(bounds) + rounding_error(bounds);
}

void check_shapes(const Shape& outer, const std::vector<Hole>& holes) {
  check_counts(outer, holes);
  check_dimension(outer, 0, dimension_of(outer));
  // First with no gap, as the gap comes from the bounds, which only a sound shape has.
  check_shape(outer, 0, 0);
  const Box bounds = bounds_of(outer);
  check_scale(bounds);
  const double gap = least_gap(bounds);
  check_shape(outer, 0, gap);
  for (int index = 1; index <= std::ssize(holes); ++index) {
    check_dimension(holes[index - 1].shape, index, dimension_of(outer));
    check_shape(holes[index - 1].shape, index, gap);
  }
}

void check_layout(const Domain& domain, const CurveTree& curves) {
  const double gap = least_gap(domain.bounds());
  if (domain.dimension() == 2) {
    check_crossings(domain, curves, gap);
    check_nesting(domain, curves);
    return;
  }
  for (int hole = 1; hole <= std::ssize(domain.holes()); ++hole) {
    const Shape& shape = domain.shape(hole);
    if (clearance_inside(domain.outer(), shape) <= gap) refuse_hole(domain, hole, 0);
    for (int other = 1; other < hole; ++other) {
      if (clearance_between(shape, domain.shape(other)) <= gap) refuse_hole(domain, hole, other);
    }
  }
}

}  // namespace biritz
