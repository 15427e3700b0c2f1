#include "solvers/fundamental/results/balance.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "solvers/fundamental/boundary/corner.h"
#include "solvers/fundamental/boundary/subdivision.h"
#include "solvers/geometry/curve_tree.h"
#include "solvers/geometry/quadrature.h"
#include "solvers/geometry/regions/rim.h"

namespace biritz::fundamental {
namespace {

double integral(const Expr& formula, CellSamples samples) {
  const std::vector<double> values = drop_non_finite(formula, samples);
  return std::inner_product(values.begin(), values.end(), samples.weights.begin(), 0.0);
}

double integral(const Expansion& expansion, const CellSamples& samples) {
  const std::vector<double> values = values_of(expansion, samples.points);
  return std::inner_product(values.begin(), values.end(), samples.weights.begin(), 0.0);
}

/// A rule on [from, to] that crowds toward each of the breaks within it, where the integrand may
/// have a jump or a square root.
std::vector<Node1d> crowded_rule(double from, double to, std::vector<double> breaks) {
  using std::numbers::pi;
  for (int i = -2; i <= 2; ++i) breaks.push_back(0.37 * i);
  std::erase_if(breaks, [&](double at) { return at <= from || at >= to; });
  breaks.push_back(to);
  std::ranges::sort(breaks);
  std::vector<Node1d> rule;
  for (const double end : breaks) {
    if (end - from < 1e-13) continue;
    for (const Node1d& node : gauss(16)) {
      rule.push_back({std::lerp(from, end, (1 - std::cos(pi * node.at)) / 2),
                      (end - from) * node.weight * pi / 2 * std::sin(pi * node.at)});
    }
    from = end;
  }
  return rule;
}

/// A quadrature over the plate along vertical lines, for a function that is smooth but at the
/// `rims` and on the scale of the `cells`.
CellSamples area_rule(const NormalizedProblem& scaled, const Outline& outline,
                      const std::vector<Curve>& rims, std::span<const Cell> cells) {
  const std::vector<Curve>& boundary = scaled.curves;
  std::vector<double> xs;
  xs.reserve(outline.corners.size());
  for (const Corner& corner : outline.corners) xs.push_back(corner.at.x);
  for (const std::vector<Curve>* curves : {&boundary, &rims}) {
    for (const Curve& curve : *curves) {
      const auto [low, high] = extent_of(curve);
      xs.insert(xs.end(), {curve.start().x, low.x, high.x});
    }
  }
  for (const Cell& cell : cells) xs.insert(xs.end(), {cell.low[0], cell.high[0]});
  CellSamples samples;
  for (const Node1d& line : crowded_rule(-scaled.half_sides[0], scaled.half_sides[0], xs)) {
    std::vector<double> ys;
    for (const auto& crossing : vertical_crossings(rims, line.at)) ys.push_back(crossing.first);
    for (const Cell& cell : cells) {
      if (cell.low[0] <= line.at && line.at <= cell.high[0])
        ys.insert(ys.end(), {cell.low[1], cell.high[1]});
    }
    const std::vector<std::pair<double, int>> ends = vertical_crossings(boundary, line.at);
    for (std::size_t i = 1; i < ends.size(); i += 2) {
      for (const Node1d& node : crowded_rule(ends[i - 1].first, ends[i].first, ys)) {
        samples.points.push_back({line.at, node.at, 0});
        samples.weights.push_back(line.weight * node.weight);
      }
    }
  }
  return samples;
}

double distributed_load(const NormalizedProblem& scaled, const Loads& loads,
                        const Outline& outline) {
  // Along a curved jump the scan's cells are legion. They come largest first.
  constexpr std::size_t kMostCells = 600;
  std::vector<Cell> cells = loads.cells;
  std::erase_if(
      cells, [&](const Cell& cell) { return loads.cells.size() <= 64 && cell.feature_size == 0; });
  cells.resize(std::min(cells.size(), kMostCells));
  double total = integral(loads.rest, area_rule(scaled, outline, {}, cells));
  for (const auto& patch : loads.patches) {
    const CellSamples samples = area_rule(scaled, outline, patch->rim(), {});
    for (std::size_t i = 0; i < samples.points.size(); ++i) {
      const Vec2 at = in_plane(samples.points[i]);
      if (encloses(patch->rim(), at)) total += samples.weights[i] * patch->load().at(at).value;
    }
  }
  return total;
}

/// Sums the forces along the boundary.
class BoundarySum {
 public:
  BoundarySum(const NormalizedProblem& scaled, const Outline& outline)
      : scaled_(scaled), outline_(outline) {
    sums_.targets.resize(2);
    std::vector<Curve> middles;
    middles.reserve(outline.edges.size());
    for (const Edge& edge : outline.edges) middles.push_back(edge.curve);
    for (const Corner& corner : outline.corners) {
      const Sector sector(scaled, outline, corner);
      middles[corner.before].to = sector.ends()[0];
      middles[corner.after].from = sector.ends()[1];
      add_corner(corner, sector);
    }
    for (std::size_t i = 0; i < middles.size(); ++i) add_middle(outline.edges[i], middles[i]);
  }

  /// With the load that acts inside the boundary.
  [[nodiscard]] Balance of(const Expansion& expansion, double inner_load) const {
    const std::vector<double> sums = sums_.apply(expansion);
    // Each neuron solves the equation, so the divergence theorem gives k∫u exactly. No rule over
    // the area could afford to follow the deflection round every load.
    const double foundation = has_foundation() ? inner_load - sums[kThroughBoundary] : 0;
    return {balance_.load + inner_load, balance_.reaction + sums[kOnSupports] + foundation};
  }

 private:
  /// The rows of `sums_`: what the supports carry, and all that the plate passes to its boundary.
  static constexpr int kOnSupports = 0;
  static constexpr int kThroughBoundary = 1;

  [[nodiscard]] bool has_foundation() const { return scaled_.equation.has_foundation(); }
  [[nodiscard]] bool is_held(const Edge& edge) const {
    return scaled_.law_on(edge.part()).support.fixes_value;
  }

  /// A stiff spring would magnify the error in the deflection, so its force is taken from the
  /// shear.
  static bool is_stiff(const EdgeNode& node, double size) {
    return node.data.stiffness * size * size * size > 100;
  }

  void add_spring(const EdgeNode& node) {
    if (node.data.stiffness != 0)
      sums_.add(node.point.at, kOnSupports, Jet{{node.length * node.data.stiffness}});
  }

  /// The reaction may be unbounded at a held corner, so it is taken for the whole sector at once.
  void add_corner(const Corner& corner, const Sector& sector) {
    double applied = corner.force;
    bool has_stiff_spring = false;
    for (const EdgeNode& node : sector.nodes()) {
      applied += node.length * node.data.force;
      has_stiff_spring = has_stiff_spring || is_stiff(node, corner.radius);
    }
    balance_.load += applied;
    if (has_foundation()) sector.add_outside_force(kThroughBoundary, -1, sums_);
    if (has_stiff_spring || is_held(outline_.edges[corner.before]) ||
        is_held(outline_.edges[corner.after])) {
      balance_.reaction += applied;
      sector.add_outside_force(kOnSupports, -1, sums_);
    } else {
      for (const EdgeNode& node : sector.nodes()) add_spring(node);
    }
  }

  void add_middle(const Edge& edge, const Curve& middle) {
    const std::vector<double> breaks = divide(middle.from, middle.to, [&](double t) {
      double spacing = edge.size_at(t) / 4;
      for (const Corner& corner : outline_.corners) {
        spacing = std::min(spacing,
                           std::min(0.7, corner.clearance()) * norm(corner.at - middle.point(t)));
      }
      return spacing / edge.curve.speed(t);
    });

    // At the highest levels the shear's error has several waves on each panel, which must cancel.
    const std::vector<EdgeNode> nodes = edge_nodes(scaled_, edge, breaks, 20);
    std::vector<BoundaryPoint> points(nodes.size());
    std::ranges::transform(nodes, points.begin(), &EdgeNode::point);
    const std::vector<Jet> shears = scaled_.plate_operators->shear.at(points);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const EdgeNode& node = nodes[i];
      balance_.load += node.length * node.data.force;
      const Jet shear = -node.length * shears[i];
      if (has_foundation()) sums_.add(node.point.at, kThroughBoundary, shear);
      if (is_held(edge) || is_stiff(node, edge.size_at(middle.from))) {
        balance_.reaction += node.length * node.data.force;
        sums_.add(node.point.at, kOnSupports, shear);
      } else {
        add_spring(node);
      }
    }
  }

  const NormalizedProblem& scaled_;
  const Outline& outline_;
  Conditions sums_;
  Balance balance_;
};

Balance beam_balance(const NormalizedProblem& scaled, const Beam& beam,
                     const Expansion& expansion) {
  CellSamples samples;
  for (const Node1d& node : composite_gauss(beam.breaks, 32)) {
    samples.points.push_back({node.at});
    samples.weights.push_back(node.weight);
  }
  Balance balance{integral(beam.load, samples),
                  scaled.equation.foundation * integral(expansion, samples)};
  for (const PointForce& force : beam.inner_forces) balance.load += force.force;
  for (const Beam::End& end : beam.ends) {
    const Jet jet = evaluate(expansion, {&end.point.at, 1}, 3)[0];
    balance.load += end.data.force;
    balance.reaction += end.support.fixes_value
                            ? end.data.force - dot(scaled.plate_operators->shear.at(end.point), jet)
                            : end.data.stiffness * jet[0];
  }
  return balance;
}

}  // namespace

Balance balance_of(const PreparedProblem& prepared, const Expansion& expansion) {
  const NormalizedProblem& scaled = prepared.scaled;
  if (scaled.dimension() == 1) return beam_balance(scaled, prepared.beam(), expansion);
  const Outline& outline = prepared.outline();
  double inner_load = distributed_load(scaled, prepared.loads(), outline);
  for (const PointForce& force : outline.inner_forces) inner_load += force.force;
  const Balance balance = BoundarySum(scaled, outline).of(expansion, inner_load);
  return {balance.load + outline.held_force, balance.reaction + outline.held_force};
}

}  // namespace biritz::fundamental
