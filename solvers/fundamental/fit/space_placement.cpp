#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "solvers/fundamental/boundary/subdivision.h"
#include "solvers/fundamental/fit/placement.h"
#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {
namespace {

using std::numbers::pi;

/// The radius of the outer sphere of sources, which does the work of polynomials.
constexpr double kFarRadius = 3;

/// Nearly even points on the unit sphere: a Fibonacci lattice.
std::vector<Position> directions(int count) {
  std::vector<Position> points;
  for (int i = 0; i < count; ++i) {
    const double height = 1 - (2 * i + 1.0) / count;
    const double radius = std::sqrt(1 - height * height);
    const double angle = 2 * pi * i / std::numbers::phi;
    points.push_back({radius * std::cos(angle), radius * std::sin(angle), height});
  }
  return points;
}

Position moved(Position point, double distance, const Position& direction) {
  for (int axis = 0; axis < 3; ++axis) point[axis] += distance * direction[axis];
  return point;
}

/// A sixth of a sphere: the shadow of a face of the cube round it. Latitude and longitude would
/// smear a spot at a pole into a line, too thin for a scan to follow.
ExprVector sphere_surface(const Ball& ball, int face, double outward) {
  ExprVector direction(3);
  direction[face / 2] = face % 2 == 1 ? 1.0 : -1.0;
  for (int i = 0; i < 2; ++i) direction[(face / 2 + 1 + i) % 3] = 2 * coordinate(i) - 1;
  const Expr length = sqrt(squared_norm(direction));
  for (Expr& component : direction) component = component / length;
  ExprVector surface(6);
  for (int axis = 0; axis < 3; ++axis) {
    surface[axis] = ball.center[axis] + ball.radius * direction[axis];
    surface[3 + axis] = outward * direction[axis];
  }
  return surface;
}

ExprVector face_surface(const Box& box, int face, double outward) {
  const int axis = face / 2;
  ExprVector surface(6);
  surface[axis] = (face % 2 == 1 ? box.max : box.min)[axis];
  surface[3 + axis] = face % 2 == 1 ? outward : -outward;
  for (int i = 0; i < 2; ++i) {
    const int along = (axis + 1 + i) % 3;
    surface[along] = box.min[along] + (box.max[along] - box.min[along]) * coordinate(i);
  }
  return surface;
}

/// A box in scaled coordinates.
struct Block {
  std::array<Position, 2> ends;
  double outward;  ///< 1 if the domain is inside it, and −1 if it is a hole.

  [[nodiscard]] double side(int axis) const { return ends[1][axis] - ends[0][axis]; }
  [[nodiscard]] double shortest() const { return std::min({side(0), side(1), side(2)}); }
  /// The coordinate at a distance from a face, out of the domain.
  [[nodiscard]] double beyond(int axis, int upper, double distance) const {
    return ends[upper][axis] + (upper == 1 ? outward : -outward) * distance;
  }
};

class SpaceLevel {
 public:
  SpaceLevel(const NormalizedProblem& scaled, int level) : scaled_(scaled), level_(level) {
    placement_.fitted.dimension = placement_.fresh.dimension = 3;
    const Domain& domain = scaled.problem.domain;
    add_sphere({}, kFarRadius, 5 + 3 * level);
    for (int index = 0; index < std::ssize(domain.parts()); ++index) {
      const Part& part = domain.parts()[index];
      const double outward = part.shape == 0 ? 1 : -1;
      if (const auto* ball = std::get_if<Ball>(&domain.shape(part.shape))) {
        add_ball(index, *ball, outward);
        continue;
      }
      const Box& box = std::get<Box>(domain.shape(part.shape));
      const Block block{{scaled.frame.to_scaled(box.min), scaled.frame.to_scaled(box.max)},
                        outward};
      add_face_sources(block, part.face / 2, part.face % 2);
      add_face_conditions(index, box, block, false);
      add_face_conditions(index, box, block, true);
      watch_features(index, face_surface(box, part.face, outward),
                     block.side(0) * block.side(1) * block.side(2) / block.side(part.face / 2));
      if (part.face == 0) add_edge_sources(block);
    }
    for (const PointForce& source : scaled.point_forces) add_images(source.at);
  }

  Placement finish() && { return std::move(placement_); }

 private:
  /// With as many sources as there are spherical harmonics below this degree.
  void add_sphere(const Position& centre, double radius, int degree) {
    Cluster cluster{SourceKind::space};
    for (const Position& direction : directions(degree * degree)) {
      cluster.sites.push_back(moved(centre, radius, direction));
    }
    placement_.clusters.push_back(std::move(cluster));
  }

  /// Mirror images in the nearest faces and in each sphere, which a source close to them needs.
  void add_images(const Position& source) {
    const Domain& domain = scaled_.problem.domain;
    Cluster images{SourceKind::space};
    for (int shape = 0; shape <= std::ssize(domain.holes()); ++shape) {
      std::vector<Point> found{scaled_.frame.to_user(source, 3)};
      const Ball* ball = std::get_if<Ball>(&domain.shape(shape));
      if (ball != nullptr) {
        const double ratio = ball->radius / (ball->radius + signed_distance(*ball, found[0]));
        for (int axis = 0; axis < 3; ++axis)
          found[0][axis] = std::lerp(ball->center[axis], found[0][axis], ratio * ratio);
      }
      const Box box = bounds_of(domain.shape(shape));
      for (int axis = 0; ball == nullptr && axis < 3; ++axis) {
        const bool is_low = 2 * found[0][axis] < box.min[axis] + box.max[axis];
        for (Point image : std::vector(found)) {
          image[axis] = 2 * (is_low ? box.min : box.max)[axis] - image[axis];
          found.push_back(image);
        }
      }
      for (const Point& image : found) {
        const Position site = scaled_.frame.to_scaled(image);
        if (std::hypot(site[0], site[1], site[2]) < kFarRadius && !scaled_.contains(site))
          images.sites.push_back(site);
      }
    }
    placement_.clusters.push_back(std::move(images));
  }

  void add_ball(int part, const Ball& ball, double outward) {
    const Position centre = scaled_.frame.to_scaled(ball.center);
    const double radius = ball.radius / scaled_.frame.length;
    const bool is_hole = outward < 0;
    const int degree = is_hole ? 2 + level_ : 4 + 3 * level_;
    add_sphere(centre, radius * (is_hole ? 0.2 : 1.7), degree);
    for (int face = 0; face < 6; ++face) {
      watch_features(part, sphere_surface(ball, face, outward), 4 * pi * radius * radius / 6);
    }
    for (const bool is_fresh : {false, true}) {
      const int count = (is_fresh ? 2 : 3) * (degree + 1) * (degree + 1);
      std::vector<BoundaryPoint> points;
      for (const Position& direction : directions(count)) {
        points.push_back(
            {moved(centre, radius, direction),
             moved({ball.center[0], ball.center[1], ball.center[2]}, ball.radius, direction),
             moved({}, outward, direction)});
      }
      const std::vector<EdgeData> data = scaled_.law_on(part).data_at(points);
      for (int i = 0; i < count; ++i) {
        add_rows(part, points[i], data[i], 4 * pi * radius * radius / count, radius, {}, is_fresh);
      }
    }
  }

  /// How far from a box its sources lie: near enough to answer the holes beside it.
  [[nodiscard]] double depth_of(const Block& block) const {
    if (block.outward < 0) return 0.35 * block.shortest();
    const bool has_holes = !scaled_.problem.domain.holes().empty();
    return std::max(0.15, (has_holes ? 0.3 : 0.5) * block.shortest());
  }

  void add_face_sources(const Block& block, int axis, int upper) {
    const double depth = depth_of(block);
    const auto places = [&](int along) {
      const double margin = block.outward < 0 ? depth : 0;
      return composite_gauss(divide(block.ends[0][along] + margin, block.ends[1][along] - margin,
                                    [&](double) { return 2.5 * depth / (level_ + 1); }),
                             1);
    };
    Cluster cluster{SourceKind::space};
    for (const Node1d& first : places((axis + 1) % 3)) {
      for (const Node1d& second : places((axis + 2) % 3)) {
        Position& site = cluster.sites.emplace_back();
        site[axis] = block.beyond(axis, upper, depth);
        site[(axis + 1) % 3] = first.at;
        site[(axis + 2) % 3] = second.at;
      }
    }
    placement_.clusters.push_back(std::move(cluster));
  }

  /// The solution is singular along a box's edges but smooth in their direction. So lines of
  /// sources crowd toward each edge, and their strengths are tied into polynomials.
  void add_edge_sources(const Block& block) {
    const int lines = 1 + level_;
    for (int edge = 0; edge < 12; ++edge) {
      const int axis = edge / 4;
      for (int line = 1; line <= lines; ++line) {
        const double distance =
            0.45 * depth_of(block) * std::exp(-2 * (std::sqrt(lines) - std::sqrt(line)));
        for (const double angle : {0.17 * pi, (0.5 - 0.17) * pi}) {
          Position start{};
          start[(axis + 1) % 3] =
              block.beyond((axis + 1) % 3, edge % 2, distance * std::cos(angle));
          start[(axis + 2) % 3] =
              block.beyond((axis + 2) % 3, edge / 2 % 2, distance * std::sin(angle));
          add_line(start, axis, block.beyond(axis, 0, distance), block.beyond(axis, 1, distance),
                   distance);
        }
      }
    }
  }

  void add_line(Position site, int axis, double from, double to, double distance) {
    const int modes = 3 + 2 * level_;
    const int count = std::clamp(static_cast<int>(3 * (to - from) / distance), modes, 400);
    const int width = neurons_per_source(SourceKind::space, scaled_.equation);
    Cluster cluster{SourceKind::space, {}, Matrix(count * width, modes * width)};
    for (int i = 0; i < count; ++i) {
      const double share = (i + 0.5) / count;
      site[axis] = std::lerp(from, to, share);
      cluster.sites.push_back(site);
      for (int column = 0; column < modes * width; ++column) {
        const int degree = column / width;
        cluster.ties(i * width + column % width, column) =
            std::cos(degree * std::acos(2 * share - 1));
      }
    }
    placement_.clusters.push_back(std::move(cluster));
  }

  void add_face_conditions(int part, const Box& box, const Block& block, bool is_fresh) {
    const int face = scaled_.problem.domain.parts()[part].face;
    const int axis = face / 2;
    const std::array others{(axis + 1) % 3, (axis + 2) % 3};
    const auto rule = [&](int along) {
      const double stretch = std::max(1.0, std::sqrt(block.side(along) / block.shortest() / 2));
      const int count = static_cast<int>((7 + 5 * level_) * stretch);
      return gauss(std::min(count, kMostGaussPoints) - (is_fresh ? 1 : 0));
    };
    std::vector<BoundaryPoint> points;
    std::vector<double> areas;
    for (const Node1d& first : rule(others[0])) {
      for (const Node1d& second : rule(others[1])) {
        BoundaryPoint& point = points.emplace_back();
        point.user[axis] = (face % 2 == 1 ? box.max : box.min)[axis];
        point.user[others[0]] = std::lerp(box.min[others[0]], box.max[others[0]], first.at);
        point.user[others[1]] = std::lerp(box.min[others[1]], box.max[others[1]], second.at);
        point.at = scaled_.frame.to_scaled(point.user);
        point.normal[axis] = face % 2 == 1 ? block.outward : -block.outward;
        areas.push_back(first.weight * second.weight * block.side(others[0]) *
                        block.side(others[1]));
      }
    }
    // Only at re-entrant edges can a solution of infinite energy meet the conditions.
    std::vector<Position> tangents(block.outward < 0 ? 2 : 0);
    for (std::size_t i = 0; i < tangents.size(); ++i) tangents[i][others[i]] = 1;
    const std::vector<EdgeData> data = scaled_.law_on(part).data_at(points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      double scale = kLongestScale;
      for (const int along : others) {
        const double at = points[i].at[along];
        scale = std::min({scale, at - block.ends[0][along], block.ends[1][along] - at});
      }
      add_rows(part, points[i], data[i], areas[i], scale, tangents, is_fresh);
    }
  }

  /// Adds fresh points wherever a part's data have a feature, which would otherwise be missed if it
  /// is small. `surface` gives the user's point and the normal, about evenly, from the unit square.
  void watch_features(int part, ExprVector surface, double area) {
    const EdgeLaw& law = scaled_.law_on(part);
    if (!law.has_data && !law.has_springs) return;
    surface.emplace_back(0.0);  // The curvature, which only plates use.
    std::vector<Cell> cells = scan(substitute(law.formulas, surface), 2, {.high = {1, 1}});
    for (const Cell& cell : cells) {
      if (cell.feature_size > 0)
        placement_.hidden_peak = std::max(placement_.hidden_peak, cell.spread);
    }
    std::erase_if(cells, [](const Cell& cell) { return cell.volume(2) > 0.01; });
    const CellSamples samples = sample_cells(cells, 2, [](const Position&) { return true; });
    std::vector<BoundaryPoint> points(samples.points.size());
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<double> places = values_of(surface[axis], samples.points);
      const std::vector<double> normals = values_of(surface[3 + axis], samples.points);
      for (std::size_t i = 0; i < points.size(); ++i) {
        points[i].user[axis] = places[i];
        points[i].normal[axis] = normals[i];
      }
    }
    const std::vector<EdgeData> data = law.data_at(points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      points[i].at = scaled_.frame.to_scaled(points[i].user);
      const double share = area * samples.weights[i];
      const int first = placement_.fresh.rows();
      add_rows(part, points[i], data[i], share, kLongestScale, {}, true);
      for (int row = first; row < placement_.fresh.rows(); ++row) {
        placement_.watched.emplace_back(
            row, 1 / (std::sqrt(share) * row_weight(scaled_.equation, kLongestScale, 0)));
      }
    }
  }

  void add_rows(int part, const BoundaryPoint& point, const EdgeData& data, double area,
                double scale, std::span<const Position> tangents, bool is_fresh) {
    (is_fresh ? placement_.fresh : placement_.fitted)
        .add_rows(point.at, std::sqrt(area),
                  boundary_rows(scaled_.equation, scaled_.law_on(part).support, point, data,
                                std::min(scale, kLongestScale), tangents));
  }

  const NormalizedProblem& scaled_;
  int level_;
  Placement placement_;
};

}  // namespace

Planner plan_in_space(const NormalizedProblem& scaled) {
  return [&scaled](int level) { return SpaceLevel(scaled, level).finish(); };
}

}  // namespace biritz::fundamental
