#include "solvers/fundamental/boundary/corner.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/linalg/qr.h"
#include "solvers/fundamental/boundary/subdivision.h"
#include "solvers/fundamental/boundary/wedge.h"
#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {
namespace {

/// A spring that is stiff at this distance acts as a rigid support there.
Support support_at(Support support, const EdgeData& data, double distance, bool fourth_order) {
  support.fixes_value |= data.stiffness * std::pow(distance, fourth_order ? 3 : 1) > 1;
  support.fixes_slope |= data.rotational_stiffness * distance > 1;
  return support;
}

/// Whether one gradient has all these slopes along the directions, to within `tolerance`.
bool agree(const std::vector<std::pair<Vec2, double>>& slopes, double tolerance) {
  if (slopes.size() < 2) return true;
  Matrix system(static_cast<int>(slopes.size()), 3);
  for (int row = 0; row < system.rows(); ++row) {
    system(row, 0) = slopes[row].first.x;
    system(row, 1) = slopes[row].first.y;
    system(row, 2) = slopes[row].second;
  }
  const Matrix gradient = fit_columns(system, 1, nullptr, 1e8);
  return std::ranges::all_of(slopes, [&](const auto& slope) {
    return std::abs(dot(slope.first, {gradient(0, 0), gradient(1, 0)}) - slope.second) <= tolerance;
  });
}

}  // namespace

CornerPowers::Side CornerPowers::side(int edge, bool at_end) const {
  const Curve& curve = outline_.edges[edge].curve;
  const EdgeLaw& law = scaled_.law_on(curve.part);
  const std::array points{
      scaled_.point_on(curve.part, std::lerp(curve.from, curve.to, at_end ? 1 - 1e-9 : 1e-9)),
      scaled_.point_on(curve.part, std::lerp(curve.from, curve.to, 0.382))};
  const std::vector<EdgeData> data = law.data_at(points);
  double size = 0;
  for (const EdgeData& at : data) {
    size += std::abs(at.value) + std::abs(at.slope) +
            (scaled_.equation.bends() ? 0 : std::abs(at.force)) + norm(in_plane(at.value_gradient));
  }
  return {&law, points[0], data[0], size};
}

bool CornerPowers::is_curved(const Corner& corner) const {
  const Curve& before = outline_.edges[corner.before].curve;
  const Curve& after = outline_.edges[corner.after].curve;
  return changes_curvature(before, after) ||
         (!after.is_straight() && corner.angle != std::numbers::pi);
}

std::vector<Complex> CornerPowers::forced_powers(const Corner& corner,
                                                 const std::array<Side, 2>& sides) const {
  const bool fourth_order = scaled_.equation.bends();
  const double tolerance = 1e-6 * (sides[0].data_size + sides[1].data_size);
  std::vector<std::pair<Vec2, double>> slopes;
  bool is_forced = corner.is_loaded || corner.has_line_end ||
                   scaled_.layout.pin_at(corner.at) != nullptr || is_curved(corner);
  bool has_springs = false;
  for (const auto& [law, point, data, size] : sides) {
    const Vec2 normal = in_plane(point.normal);
    const Vec2 tangent{-normal.y, normal.x};
    const Support& support = law->support;
    if (support.fixes_value)
      slopes.emplace_back(tangent, dot(tangent, in_plane(data.value_gradient)));
    if (fourth_order ? support.fixes_slope : !support.fixes_value)
      slopes.emplace_back(normal, fourth_order ? data.slope : data.force);
    is_forced = is_forced || law->has_springs;
    has_springs = has_springs || law->has_springs;
  }
  // The load brings the equation's own order. The lowest powers have infinite energy, and so are
  // admitted only where the data jump.
  std::vector<Complex> powers{Complex(scaled_.equation.order())};
  if (is_forced) powers.insert(powers.end(), {3.0, fourth_order ? 2.0 : 4.0});
  if (!agree(slopes, tolerance) || (has_springs && !fourth_order)) powers.emplace_back(1);
  if (!fourth_order && sides[0].law->support.fixes_value && sides[1].law->support.fixes_value &&
      std::abs(sides[0].data.value - sides[1].data.value) > tolerance) {
    powers.emplace_back(0);
  }
  return powers;
}

const std::vector<Complex>& CornerPowers::wedge(const Support& first, const Support& second,
                                                double angle) {
  const auto [found, is_new] = wedges_.try_emplace(
      {std::min(first, second), std::max(first, second), std::round(angle * 1e11)});
  if (is_new) found->second = wedge_exponents(scaled_.equation.bends(), first, second, angle);
  return found->second;
}

std::vector<Complex> CornerPowers::of(const Corner& corner, double nearest) {
  const bool fourth_order = scaled_.equation.bends();
  const std::array sides{side(corner.before, true), side(corner.after, false)};
  std::vector<Complex> powers = forced_powers(corner, sides);
  const auto add = [&](Complex power) {
    const auto is_same = [&](Complex other) { return std::abs(other - power) < 1e-9; };
    if (power.real() < kHighestExponent && std::ranges::none_of(powers, is_same))
      powers.push_back(power);
  };
  const auto support = [&](int index, double distance) {
    return support_at(sides[index].law->support, sides[index].data, distance, fourth_order);
  };
  for (const Complex power : wedge(support(0, nearest), support(1, nearest), corner.angle)) {
    add(power);
    // A spring or a curved edge ties a derivative to a lower one, which echoes each power.
    if (sides[0].law->has_springs || sides[1].law->has_springs || is_curved(corner))
      add(power + 1.0);
  }
  // A wall that is square to a smooth edge clamps the part of u that is even about it.
  for (int index = 0; corner.has_wall && index < 2; ++index) {
    for (const Complex power : wedge(support(index, nearest), {true, true}, corner.angle / 2))
      add(power);
  }
  return powers;
}

std::vector<EdgeNode> edge_nodes(const NormalizedProblem& scaled, const Edge& edge,
                                 std::span<const double> breaks, int gauss_points) {
  const std::vector<Node1d> rule = composite_gauss(breaks, gauss_points);
  std::vector<BoundaryPoint> points;
  points.reserve(rule.size());
  for (const Node1d& node : rule) points.push_back(scaled.point_on(edge.part(), node.at));
  const std::vector<EdgeData> data = scaled.law_on(edge.part()).data_at(points);
  std::vector<EdgeNode> nodes;
  nodes.reserve(rule.size());
  for (std::size_t i = 0; i < rule.size(); ++i) {
    nodes.push_back({points[i], data[i], rule[i].weight * edge.curve.speed(rule[i].at)});
  }
  return nodes;
}

Sector::Sector(const NormalizedProblem& scaled, const Outline& outline, const Corner& corner)
    : scaled_(scaled),
      corner_(corner),
      edges_{&outline.edges[corner.before], &outline.edges[corner.after]} {
  for (int side = 0; side < 2; ++side) {
    const Edge& edge = *edges_[side];
    const double start = side == 0 ? edge.curve.to : edge.curve.from;
    ends_[side] = parameter_at(side, radius());
    // A spring's force follows the deflection, which is not smooth at the corner.
    int halvings = scaled.law_on(edge.part()).has_springs ? 8 : 3;
    // Nor is the shear under a line of forces.
    if (corner.has_line_end) halvings = 24;
    std::vector<double> breaks{start};
    for (int i = 0; i <= halvings; ++i)
      breaks.push_back(std::lerp(start, ends_[side], std::pow(0.35, i)));
    std::ranges::sort(breaks);
    first_after_ = nodes_.size();
    for (const EdgeNode& node : edge_nodes(scaled, edge, breaks, 8)) nodes_.push_back(node);
  }
}

double Sector::parameter_at(int side, double distance) const {
  const Curve& curve = edges_[side]->curve;
  const double start = side == 0 ? curve.to : curve.from;
  const double bound =
      std::min(2 * distance / edges_[side]->curve.speed(start), curve.to - curve.from);
  return bisect(start, side == 0 ? start - bound : start + bound,
                [&](double t) { return norm(curve.point(t) - corner_.at) > distance; });
}

std::vector<std::pair<Vec2, double>> Sector::directions(double distance, bool graded) const {
  const Complex inward = -complex_of(corner_.outward);
  const auto angle_of = [&](int side) {
    const Vec2 offset = edges_[side]->curve.point(parameter_at(side, distance)) - corner_.at;
    return std::arg(complex_of(offset) / inward);
  };
  const double from = angle_of(1);
  const double to = angle_of(0);
  const std::vector<double> breaks = divide(from, to, [&](double angle) {
    return graded ? std::min(0.8, 0.6 * (corner_.clearance() + std::min(angle - from, to - angle)))
                  : 1.6;
  });
  std::vector<std::pair<Vec2, double>> found;
  for (const Node1d& node : composite_gauss(breaks, 8)) {
    const Complex direction = inward * std::polar(1.0, node.at);
    found.emplace_back(Vec2{direction.real(), direction.imag()}, node.weight);
  }
  return found;
}

void Sector::add_outside_force(int row, double factor, Conditions& conditions) const {
  for (int side = 0; side < 2; ++side) {
    const int part = edges_[side]->part();
    const BoundaryPoint end = scaled_.point_on(part, ends_[side]);
    conditions.add(end.at, row,
                   (side == 0 ? factor : -factor) * scaled_.plate_operators->twist.at(end));
  }
  // What is left is −∫∂Δu/∂n along the edges. The loaded terms are smooth enough to take it there.
  for (const EdgeNode& node : nodes_) {
    conditions.on_loaded.add(2, node.point.at, row,
                             -factor * node.length * laplacian_operator(2, node.point.normal));
  }
  // For the others the equation moves it to the arc, away from the corner.
  for (const auto& [direction, share] : directions(radius(), true)) {
    conditions.on_homogeneous.add(
        2, position_of(corner_.at + radius() * direction), row,
        factor * radius() * share * laplacian_operator(2, position_of(direction)));
  }
  const double foundation = scaled_.equation.foundation;
  if (foundation == 0) return;
  for (const Node1d& ring : gauss(10)) {
    // The square crowds the rings toward the corner.
    const double distance = radius() * ring.at * ring.at;
    const double width = 2 * radius() * ring.at * ring.weight;
    for (const auto& [direction, share] : directions(distance, false)) {
      conditions.on_homogeneous.add(2, position_of(corner_.at + distance * direction), row,
                                    Jet{{factor * foundation * distance * share * width}});
    }
  }
}

}  // namespace biritz::fundamental
