#include "solvers/fundamental/results/balance.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "solvers/fundamental/boundary/corner.h"
#include "solvers/fundamental/boundary/subdivision.h"
#include "solvers/fundamental/loads/area_rule.h"
#include "solvers/fundamental/loads/line_fit.h"
#include "solvers/fundamental/supports/joints.h"
#include "solvers/geometry/quadrature.h"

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
  for (int i = -2; i <= 2; ++i) breaks.push_back(0.37 * i);
  std::erase_if(breaks, [&](double at) { return at <= from || at >= to; });
  breaks.push_back(to);
  std::ranges::sort(breaks);
  std::vector<Node1d> rule;
  for (const double end : breaks) {
    if (end - from < 1e-13) continue;
    std::ranges::copy(crowded_gauss(from, end, 16), std::back_inserter(rule));
    from = end;
  }
  return rule;
}

/// Over the plate, for a function that is smooth on the scale of the `cells`.
CellSamples rule_on_cells(const NormalizedProblem& scaled, std::span<const Cell> cells) {
  std::vector<double> xs;
  for (const Cell& cell : cells) xs.insert(xs.end(), {cell.low[0], cell.high[0]});
  return area_rule(
      {scaled.curves},
      [&](double from, double to, bool /*has_curves*/) { return crowded_rule(from, to, xs); },
      [&](double x, double from, double to) {
        std::vector<double> ys;
        for (const Cell& cell : cells) {
          if (cell.low[0] <= x && x <= cell.high[0])
            ys.insert(ys.end(), {cell.low[1], cell.high[1]});
        }
        return crowded_rule(from, to, ys);
      });
}

double distributed_load(const NormalizedProblem& scaled, const Loads& loads) {
  // Along a curved jump the scan's cells are legion. They come largest first.
  constexpr std::size_t kMostCells = 600;
  constexpr int kLinesOnPatch = 48;
  std::vector<Cell> cells = loads.cells;
  std::erase_if(
      cells, [&](const Cell& cell) { return loads.cells.size() <= 64 && cell.feature_size == 0; });
  cells.resize(std::min(cells.size(), kMostCells));
  const std::optional<double> even = loads.rest.constant();
  double total =
      even ? *even * scaled.volume() : integral(loads.rest, rule_on_cells(scaled, cells));
  for (const auto& patch : loads.patches) {
    const CellSamples samples = overlap_rule(patch->rim(), scaled.curves, kLinesOnPatch);
    for (std::size_t i = 0; i < samples.points.size(); ++i) {
      total += samples.weights[i] * patch->load().at(in_plane(samples.points[i])).value;
    }
  }
  for (const auto& line : loads.lines) total += line->total_force();
  return total;
}

/// Sums the forces along the boundary.
class BoundarySum {
 public:
  BoundarySum(const NormalizedProblem& scaled, const Outline& outline,
              std::span<const Singularity> singularities)
      : scaled_(scaled), outline_(outline), through_boundary_(holder_count(scaled.problem)) {
    sums_.targets.resize(through_boundary_ + 1);
    std::vector<Curve> middles;
    middles.reserve(outline.edges.size());
    for (const Edge& edge : outline.edges) middles.push_back(edge.curve);
    for (const Corner& corner : outline.corners) {
      const Sector sector(scaled, outline, corner);
      middles[corner.before].to = sector.ends()[0];
      middles[corner.after].from = sector.ends()[1];
      const bool is_singular = std::ranges::any_of(singularities, [&](const Singularity& place) {
        return place.order == 2 &&
               is_same_place(in_plane(scaled.frame.to_scaled(place.at)), corner.at);
      });
      add_corner(
          corner, sector,
          corner.has_wall ? wall_end_at(scaled, outline, corner.at).is_regular : !is_singular);
    }
    for (std::size_t i = 0; i < middles.size(); ++i) add_middle(outline.edges[i], middles[i]);
  }

  /// `balance` has the loads and the reactions inside the boundary.
  void add_to(const Expansion& expansion, Balance& balance) const {
    std::vector<double> sums = sums_.apply(expansion);
    add_scaled(1, sums_.targets, sums);
    // Each neuron solves the equation, so the divergence theorem gives k∫u exactly. No rule over
    // the area could afford to follow the deflection round every load.
    if (has_foundation()) {
      balance.foundation = balance.load -
                           std::reduce(balance.reactions.begin(), balance.reactions.end()) -
                           sums[through_boundary_];
    }
    balance.load += load_;
    add_scaled(1, std::span(sums).first(through_boundary_), balance.reactions);
    for (const Joint& joint : joints_) {
      for (const int holder : joint.holders)
        balance.reactions[holder] += sums[joint.row] / static_cast<double>(joint.holders.size());
      if (joint.twist_row >= 0)
        balance.corner_forces.push_back({position_of(joint.at), sums[joint.twist_row]});
      if (joint.is_regular || joint.holders.size() < 2) continue;
      for (const int holder : joint.holders) balance.shared.emplace_back(holder, joint.at);
    }
  }

 private:
  /// The reaction close to a corner, which its holders share.
  struct Joint {
    Vec2 at;
    std::vector<int> holders;
    bool is_regular;
    int row;
    int twist_row = -1;
  };

  [[nodiscard]] bool has_foundation() const { return scaled_.equation.has_foundation(); }
  [[nodiscard]] bool is_held(const Edge& edge) const {
    return scaled_.law_on(edge.part()).support.fixes_value;
  }

  /// A stiff spring would magnify the error in the deflection, so its force is taken from the
  /// shear.
  static bool is_stiff(const EdgeNode& node, double size) {
    return node.data.stiffness * size * size * size > 100;
  }

  /// Adds to an edge's reaction, and takes the same from a joint's if there is one.
  void add_reaction(const Edge& edge, const Position& at, const Jet& weights, double force,
                    int joint_row) {
    const auto add = [&](int row, double sign) {
      sums_.add(at, row, sign * weights);
      sums_.targets[row] += sign * force;
    };
    add(holder_of(scaled_, edge.part()), 1);
    if (joint_row >= 0) add(joint_row, -1);
  }

  void add_spring(const Edge& edge, const EdgeNode& node, int joint_row) {
    if (node.data.stiffness != 0)
      add_reaction(edge, node.point.at, Jet{{node.length * node.data.stiffness}}, 0, joint_row);
  }

  /// The reaction may be unbounded at a held corner, so it is taken for the whole sector at once.
  /// Where it is not, each edge then gets its own part of that.
  void add_corner(const Corner& corner, const Sector& sector, bool is_regular) {
    Joint joint{corner.at, holders_at(scaled_, outline_, corner.at), is_regular,
                sums_.new_row(corner.force)};
    const std::array edges{&outline_.edges[corner.before], &outline_.edges[corner.after]};
    std::array<bool, 2> is_firm{};
    for (int side = 0; side < 2; ++side) {
      const std::size_t half = sector.first_after();
      const auto nodes = side == 0 ? std::span(sector.nodes()).first(half)
                                   : std::span(sector.nodes()).subspan(half);
      is_firm[side] =
          is_held(*edges[side]) || std::ranges::any_of(nodes, [&](const EdgeNode& node) {
            return is_stiff(node, corner.radius);
          });
      for (const EdgeNode& node : nodes) {
        sums_.targets[joint.row] += node.length * node.data.force;
        if (!is_firm[side]) add_spring(*edges[side], node, joint.row);
      }
      const int holder = holder_of(scaled_, edges[side]->part());
      if (is_firm[side] && std::ranges::count(joint.holders, holder) == 0)
        joint.holders.push_back(holder);
    }
    load_ += sums_.targets[joint.row];
    if (has_foundation()) sector.add_outside_force(through_boundary_, -1, sums_);
    const SupportLayout::Pin* pin = scaled_.layout.pin_at(corner.at);
    if (pin != nullptr) joint.holders.push_back(pin->support);
    if (joint.holders.empty()) return;
    sector.add_outside_force(joint.row, -1, sums_);
    const bool has_corner_force = is_regular && (is_held(*edges[0]) || is_held(*edges[1])) &&
                                  !corner.has_wall &&
                                  std::abs(corner.angle - std::numbers::pi) > 1e-6;
    if (has_corner_force) joint.twist_row = sums_.new_row(0);
    for (int side = 0; side < 2; ++side) {
      const Curve& curve = edges[side]->curve;
      const double end = side == 0 ? curve.to : curve.from;
      const auto [from, to] =
          std::minmax({sector.ends()[side], std::lerp(end, sector.ends()[side], 2 * kRoughShare)});
      if (is_firm[side] && joint.holders.size() > 1 && (is_regular || pin != nullptr))
        add_middle(*edges[side], curve.piece(from, to), joint.row);
      if (!has_corner_force) continue;
      const BoundaryPoint point =
          scaled_.point_on(curve.part, std::lerp(end, sector.ends()[side], 1e-4));
      sums_.add(point.at, joint.twist_row,
                (side == 0 ? -1 : 1) * scaled_.plate_operators->twist.at(point));
    }
    if (pin != nullptr) joint.holders = {pin->support};
    joints_.push_back(std::move(joint));
  }

  /// With a joint's row, the piece is firm and lies within that joint's sector.
  void add_middle(const Edge& edge, const Curve& middle, int joint_row = -1) {
    const std::vector<double> breaks = divide(middle.from, middle.to, [&](double t) {
      double spacing = edge.size_at(t) / 4;
      for (const Corner& corner : outline_.corners) {
        spacing = std::min(spacing,
                           std::min(0.7, corner.clearance()) * norm(corner.at - middle.point(t)));
      }
      return spacing / edge.curve.speed(t);
    });

    // At the highest levels the shear's error has several waves on each panel, which must cancel.
    const bool is_in_joint = joint_row >= 0;
    const std::vector<EdgeNode> nodes = edge_nodes(scaled_, edge, breaks, is_in_joint ? 10 : 20);
    std::vector<BoundaryPoint> points(nodes.size());
    std::ranges::transform(nodes, points.begin(), &EdgeNode::point);
    const std::vector<Jet> shears = scaled_.plate_operators->shear.at(points);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const EdgeNode& node = nodes[i];
      const Jet shear = -node.length * shears[i];
      if (!is_in_joint) load_ += node.length * node.data.force;
      if (!is_in_joint && has_foundation()) sums_.add(node.point.at, through_boundary_, shear);
      if (is_in_joint || is_held(edge) || is_stiff(node, edge.size_at(middle.from))) {
        add_reaction(edge, node.point.at, shear, node.length * node.data.force, joint_row);
      } else {
        add_spring(edge, node, joint_row);
      }
    }
  }

  const NormalizedProblem& scaled_;
  const Outline& outline_;
  /// The first rows of `sums_` are the holders'. This one has all that the plate passes to its
  /// boundary. The targets hold what does not depend on the solution.
  int through_boundary_;
  Conditions sums_;
  std::vector<Joint> joints_;
  double load_ = 0;
};

void add_beam(const NormalizedProblem& scaled, const Beam& beam, const Expansion& expansion,
              Balance& balance) {
  CellSamples samples;
  for (const Node1d& node : composite_gauss(beam.breaks, 32)) {
    samples.points.push_back({node.at});
    samples.weights.push_back(node.weight);
  }
  balance.load = integral(beam.load, samples);
  balance.foundation = scaled.equation.foundation * integral(expansion, samples);
  for (const PointForce& force : beam.inner_forces) balance.load += force.force;
  for (int side = 0; side < 2; ++side) {
    const auto& [support, point, data, pin] = beam.ends[side];
    const Jet jet = evaluate(expansion, {&point.at, 1}, 3)[0];
    const bool is_sprung = pin && !pin->is_rigid();
    const double applied = data.force - (is_sprung ? pin->settlement / pin->compliance : 0);
    const double total = applied - dot(scaled.plate_operators->shear.at(point), jet);
    const double on_spring = scaled.law_on(side).data_at({&point, 1})[0].stiffness * jet[0];
    balance.load += applied;
    balance.reactions[holder_of(scaled, side)] = support.fixes_value && !pin ? total : on_spring;
    if (pin) balance.reactions[pin->support] = total - on_spring;
  }
}

/// The loads that pass straight into what holds the plate.
void add_carried_loads(const NormalizedProblem& scaled, const Outline& outline, Balance& balance) {
  const auto add = [&](int holder, double force) {
    balance.load += force;
    balance.reactions[holder] += force;
  };
  const double tolerance = 2 * scaled.problem.domain.boundary_tolerance() / scaled.frame.length;
  for (const auto& [at, force] : outline.held_forces) {
    const std::vector<int> holders = holders_at(scaled, outline, in_plane(at), tolerance);
    for (const int holder : holders) add(holder, force / static_cast<double>(holders.size()));
  }
  int part = static_cast<int>(scaled.curves.size());
  for (const SupportLayout::Stretch& stretch : scaled.layout.stretches) {
    const Segment line{stretch.curve.start(), stretch.curve.end()};
    add(holder_of(scaled, part++),
        fit_line_load(scaled, line, stretch.carried).forces->total_force());
  }
}

void note_joints_of_walls(const NormalizedProblem& scaled, const Outline& outline,
                          Balance& balance) {
  for (const Vec2 at : scaled.layout.points()) {
    const std::vector<int> holders = holders_at(scaled, outline, at);
    if (holders.size() < 2 || scaled.layout.walls_at(at).empty()) continue;
    const WallEnd end = wall_end_at(scaled, outline, at);
    if (end.corner != nullptr || end.is_regular) continue;
    for (const int holder : holders) balance.shared.emplace_back(holder, at);
  }
}

}  // namespace

Balance balance_of(const FittedSolution& solution, std::span<const Singularity> singularities) {
  const PreparedProblem& prepared = solution.prepared();
  const NormalizedProblem& scaled = prepared.scaled;
  Balance balance{.reactions = solution.fitted_reactions()};
  balance.reactions.resize(holder_count(prepared.problem));
  if (scaled.dimension() == 1) {
    add_beam(scaled, prepared.beam(), solution.expansion(), balance);
    return balance;
  }
  const Outline& outline = prepared.outline();
  balance.load = distributed_load(scaled, prepared.loads());
  for (const PointForce& force : outline.inner_forces) balance.load += force.force;
  BoundarySum(scaled, outline, singularities).add_to(solution.expansion(), balance);
  add_carried_loads(scaled, outline, balance);
  note_joints_of_walls(scaled, outline, balance);
  return balance;
}

}  // namespace biritz::fundamental
