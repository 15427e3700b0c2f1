#pragma once

#include <vector>

#include "solvers/fundamental/boundary/features.h"

namespace biritz::fundamental {

/// A piece of the boundary along which the solution is smooth.
struct Edge {
  Curve curve;
  int loop = 0;
  /// The same for edges with only slight corners between them, or none. It is the index of one.
  int stretch = 0;
  /// The length over which the solution can vary, at ascending parameters from end to end.
  std::vector<double> marks;
  std::vector<double> sizes;
  /// At the same marks, how far outside the poles stand.
  std::vector<double> depths;

  [[nodiscard]] int part() const { return curve.part; }
  [[nodiscard]] double size_at(double t) const;
  [[nodiscard]] double depth_at(double t) const;
};

/// Where two edges meet: at a vertex, or where a point load, a patch's rim or a jump in the data
/// breaks the boundary. Edges that simply continue each other have none.
struct Corner {
  Vec2 at;
  int before = 0;  ///< Indices of edges.
  int after = 0;
  double angle = 0;  ///< Inside the domain.
  Vec2 outward;      ///< The unit bisector.
  /// No other feature is nearer than twice this.
  double radius = 0;
  double force = 0;
  bool has_wall = false;  ///< Whether one ends here.
  /// These two hold for any of the load cases: whether a wall or a line load ends here, and whether
  /// a force or the data of an edge act here.
  bool has_line_end = false;
  bool is_loaded = false;
  /// One of many that hardly turn. Its powers are nearly all that it needs, so the poles follow the
  /// curve that they stand on.
  bool is_slight = false;

  /// Half of the angle outside the domain.
  [[nodiscard]] double clearance() const;
};

/// A 2-D boundary, and the lengths over which the solution varies along it.
struct Outline {
  /// It follows the features of the `cases` too, which are the same plate under other loads.
  Outline(const NormalizedProblem& scaled, const Loads& loads,
          std::span<const Outline* const> cases = {});

  /// Along the edges, up to `kRoughShare` from the corners. A plate's moments and shear are the
  /// last to converge there.
  [[nodiscard]] std::vector<Position> edge_points() const;

  std::vector<Edge> edges;
  std::vector<Corner> corners;
  std::vector<Feature> sites;  ///< Those of the distributed loads and the boundary data.
  /// With the equivalents of a Poisson problem's sources on its edges.
  std::vector<PointForce> inner_forces;
  /// The forces on edges and walls that are held, which bend nothing.
  std::vector<PointForce> held_forces;
  /// Across these the load jumps: the rims of patches and columns, and line loads.
  std::vector<Curve> load_rims;
  Features features;  ///< All of them.
};

/// Whether it jumps where one curve follows another.
bool changes_curvature(const Curve& before, const Curve& after);

/// Within this share of a corner's radius, finer levels soon stop gaining on the derivatives.
inline constexpr double kRoughShare = 0.003;

/// More corners are refused, slight ones aside, and so are more edges.
inline constexpr int kMostCorners = 300;
inline constexpr int kMostEdges = 2000;

}  // namespace biritz::fundamental
