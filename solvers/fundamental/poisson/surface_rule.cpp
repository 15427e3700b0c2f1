#include "solvers/fundamental/poisson/surface_rule.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {
namespace {

std::vector<double> graded_marks(const Edge& edge, int level) {
  const int quarterings = std::min(12 + 2 * level, 18);
  std::vector<double> marks = edge.marks;
  const double first = marks[1] - marks.front();
  const double last = marks.back() - marks[marks.size() - 2];
  marks.reserve(marks.size() + 2 * quarterings);
  for (int i = 1; i <= quarterings; ++i) {
    marks.push_back(edge.curve.from + first * std::pow(0.25, i));
    marks.push_back(edge.curve.to - last * std::pow(0.25, i));
  }
  std::ranges::sort(marks);
  return marks;
}

/// The node at (s, t) in the unit square, which is mapped evenly onto a face in space.
EdgeNode face_node(const NormalizedProblem& scaled, const Part& part, double s, double t) {
  const Shape& shape = scaled.problem.domain.shape(part.shape);
  BoundaryPoint point;
  if (const auto* ball = std::get_if<Ball>(&shape)) {
    const double angle = 2 * std::numbers::pi * t;
    const double radius = 2 * std::sqrt(s * (1 - s));
    point.normal = {radius * std::cos(angle), radius * std::sin(angle), 2 * s - 1};
    for (int axis = 0; axis < 3; ++axis)
      point.user[axis] = ball->center[axis] + ball->radius * point.normal[axis];
  } else {
    const Box& box = std::get<Box>(shape);
    const std::array shares{part.face % 2 == 1 ? 1.0 : 0.0, s, t};
    for (int i = 0; i < 3; ++i) {
      const int axis = (part.face / 2 + i) % 3;
      point.user[axis] = std::lerp(box.min[axis], box.max[axis], shares[i]);
    }
    point.normal[part.face / 2] = 2 * shares[0] - 1;
  }
  for (double& component : point.normal) component *= part.shape == 0 ? 1 : -1;
  point.at = scaled.frame.to_scaled(point.user);
  const double area = part.share * scaled.problem.domain.boundary_measure();
  return {point, {}, area / (scaled.frame.length * scaled.frame.length)};
}

std::vector<EdgeNode> face_nodes(const NormalizedProblem& scaled, int part, int level) {
  const std::span<const Node1d> rule = gauss(std::min(12 + 8 * level, kMostGaussPoints));
  std::vector<EdgeNode> nodes;
  std::vector<BoundaryPoint> points;
  for (const Node1d& first : rule) {
    for (const Node1d& second : rule) {
      nodes.push_back(face_node(scaled, scaled.problem.domain.parts()[part], first.at, second.at));
      nodes.back().length *= first.weight * second.weight;
      points.push_back(nodes.back().point);
    }
  }
  const std::vector<EdgeData> data = scaled.law_on(part).data_at(points);
  for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i].data = data[i];
  return nodes;
}

}  // namespace

std::vector<EdgeNode> surface_rule(const PreparedProblem& prepared, int level, bool is_graded) {
  const NormalizedProblem& scaled = prepared.scaled;
  std::vector<EdgeNode> nodes;
  const auto end = std::back_inserter(nodes);
  if (scaled.dimension() == 1) {
    std::ranges::transform(prepared.beam().ends, end, [](const Beam::End& side) {
      return EdgeNode{side.point, side.data, 1};
    });
  } else if (scaled.dimension() == 2) {
    for (const Edge& edge : prepared.outline().edges) {
      const std::vector<double> marks = is_graded ? graded_marks(edge, level) : edge.marks;
      std::ranges::copy(edge_nodes(scaled, edge, marks, 6 + 4 * level), end);
    }
  } else {
    for (int part = 0; part < std::ssize(scaled.problem.domain.parts()); ++part)
      std::ranges::copy(face_nodes(scaled, part, level), end);
  }
  return nodes;
}

std::vector<Position> places_of(std::span<const EdgeNode> nodes) {
  std::vector<Position> places(nodes.size());
  std::ranges::transform(nodes, places.begin(), [](const EdgeNode& node) { return node.point.at; });
  return places;
}

}  // namespace biritz::fundamental
