#include "solvers/fundamental/supports/reaction_basis.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/machine/parallel.h"
#include "solvers/fundamental/basis/multiple.h"
#include "solvers/fundamental/loads/area_rule.h"
#include "solvers/fundamental/supports/joints.h"
#include "solvers/fundamental/supports/wall_panels.h"
#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {
namespace {

/// A rule that has a single point, or one for a mean, gives the deflection that the bearing feels.
void add_bearing_row(const Bearing& bearing, const CellSamples& rule, int unknown,
                     Conditions& conditions) {
  const double weight = bearing_weight(bearing);
  const int row = conditions.new_row(weight * bearing.settlement);
  const double total = std::reduce(rule.weights.begin(), rule.weights.end());
  for (std::size_t i = 0; i < rule.points.size(); ++i) {
    conditions.add(rule.points[i], row, Jet{{weight * rule.weights[i] / total}});
  }
  conditions.on_reactions.push_back({row, unknown, weight * bearing.compliance});
}

}  // namespace

double bearing_weight(const Bearing& bearing) {
  // About the deflection of a scaled plate under a unit force.
  constexpr double kPlateCompliance = 0.03;
  return 1 / (bearing.compliance + kPlateCompliance);
}

ReactionBasis::ReactionBasis(const NormalizedProblem& scaled, const Outline& outline, int level)
    : scaled_(scaled), outline_(outline), level_(level) {
  const auto add = [&](const LinePanel& panel, const Bearing& bearing,
                       const SupportLayout::Wall* wall) {
    panels_.push_back({panel, &bearing, wall, panel_unknowns_});
    panel_unknowns_ += panel.shapes;
  };
  for (const SupportLayout::Pin& pin : scaled_.layout.pins) {
    if (pin.is_inside) add({LinePanel::Kind::point, {pin.at, pin.at}}, pin, nullptr);
  }
  for (const SupportLayout::Wall& wall : scaled_.layout.walls) {
    stop_point();
    for (const LinePanel& panel : wall_panels(scaled, outline, wall, level))
      add(panel, wall, &wall);
  }
}

void ReactionBasis::add_rows(Conditions& conditions, bool is_fresh) const {
  for (const Placed& placed : panels_) {
    if (placed.wall == nullptr) {
      add_bearing_row(*placed.bearing, {{position_of(placed.panel.line.start)}, {1}}, placed.first,
                      conditions);
    } else if (placed.panel.kind != LinePanel::Kind::point) {
      add_wall_rows(placed, placed.panel.shapes + (is_fresh ? 1 : 2), conditions);
    }
  }
  int unknown = panel_unknowns_;
  for (const SupportLayout::Column& column : scaled_.layout.columns) {
    const int count = (is_fresh ? 10 : 8) + 2 * level_;
    add_bearing_row(column, overlap_rule(column.under_unit_force->rim(), scaled_.curves, count),
                    unknown++, conditions);
  }
}

/// They are weighted as those of an edge are.
void ReactionBasis::add_wall_rows(const Placed& placed, int count, Conditions& conditions) const {
  const auto& [panel, bearing, wall, first] = placed;
  const double length = panel.length();
  const double scale = std::min(kLongestScale, length / 4);
  const auto weight = [&](double over, int order) {
    return row_weight(scaled_.equation, over, order);
  };
  const Jet along_wall = along(2, {position_of(1 / length * (panel.line.end - panel.line.start))});
  for (const Node1d& node : gauss(count)) {
    const Position at = position_of(panel.point(node.at));
    const double root =
        std::sqrt(node.weight * length * (panel.kind == LinePanel::Kind::tip ? 2 * node.at : 1));
    if (bearing->is_rigid()) {
      const double factor = weight(kLongestScale, 0);
      conditions.add_rows(
          at, root,
          {{Jet{{factor}}, factor * bearing->settlement}, {weight(scale, 1) * along_wall}});
      continue;
    }
    const double factor = root * weight(scale, 3) / (bearing->compliance + std::pow(scale, 3));
    conditions.add_rows(at, factor, {{Jet{{1}}, bearing->settlement}});
    const LinePanel::Shapes shapes = panel.shapes_at(node.at);
    for (int n = 0; n < panel.shapes; ++n) {
      conditions.on_reactions.push_back(
          {conditions.rows() - 1, first + n, factor * bearing->compliance * shapes[n] / length});
    }
  }
}

void ReactionBasis::fill_panel(const Placed& placed, const Stencil& stencil, int first,
                               Matrix& system) const {
  const int shapes = placed.panel.shapes;
  std::vector<Jet> jets(shapes);
  int point = -1;
  for (const Stencil::Entry& entry : stencil.entries) {
    if (entry.point != point) {
      point = entry.point;
      placed.panel.jets_at(in_plane(stencil.points[point]), scaled_.equation, stencil.order, jets);
    }
    for (int n = 0; n < shapes; ++n) system(entry.row, first + n) += dot(entry.weights, jets[n]);
  }
}

std::vector<ColumnBlock> ReactionBasis::columns(const Conditions& conditions) const {
  std::vector<ColumnBlock> blocks;
  int start = 0;
  const auto add_block = [&](int count, const auto& add_deflections) {
    blocks.push_back({count, [=, &conditions](Matrix& system, int first) {
                        add_deflections(system, first);
                        for (const auto& [row, unknown, weight] : conditions.on_reactions) {
                          if (unknown >= start && unknown < start + count)
                            system(row, first + unknown - start) += weight;
                        }
                      }});
    start += count;
  };
  for (const Placed& placed : panels_) {
    add_block(placed.panel.shapes, [&](Matrix& system, int first) {
      fill_panel(placed, conditions.on_loaded, first, system);
    });
  }
  for (const SupportLayout::Column& column : scaled_.layout.columns) {
    add_block(1, [&](Matrix& system, int first) {
      add_scaled(1, conditions.apply({column.under_unit_force}), system.column(first));
    });
  }
  return blocks;
}

Expansion ReactionBasis::expansion(std::span<const double> forces) const {
  Expansion terms;
  if (!panels_.empty()) {
    std::vector<LinePanel> panels(panels_.size());
    std::ranges::transform(panels_, panels.begin(), &Placed::panel);
    terms.push_back(std::make_shared<LineForces>(
        scaled_.equation, std::move(panels),
        std::vector<double>(forces.begin(), forces.begin() + panel_unknowns_)));
  }
  int unknown = panel_unknowns_;
  for (const SupportLayout::Column& column : scaled_.layout.columns)
    terms.push_back(std::make_shared<Multiple>(forces[unknown++], column.under_unit_force));
  return terms;
}

std::vector<double> ReactionBasis::reactions(std::span<const double> forces) const {
  if (unknowns() == 0) return {};
  std::vector<double> sums(holder_count(scaled_.problem));
  for (const Placed& placed : panels_) {
    const LinePanel& panel = placed.panel;
    const auto reaction = [&](double from, double to) {
      const auto own = forces.subspan(placed.first, panel.shapes);
      return -std::inner_product(own.begin(), own.end(), panel.forces(from, to).begin(), 0.0);
    };
    sums[placed.bearing->support] += reaction(0, 1);
    if (placed.wall == nullptr || !placed.wall->is_rigid() || panel.kind == LinePanel::Kind::tip)
      continue;
    for (const Vec2 end : {placed.wall->line.start, placed.wall->line.end}) {
      const double radius = wall_end_at(scaled_, outline_, end).shared_radius;
      const double to_start = norm(panel.line.start - end);
      const double to_end = norm(panel.line.end - end);
      if (std::min(to_start, to_end) >= radius) continue;
      const double cut = std::max(to_start, to_end) <= radius
                             ? (to_start <= to_end ? 1 : 0)
                             : (radius - to_start) / (to_end - to_start);
      const double shared = to_start <= to_end ? reaction(0, cut) : reaction(cut, 1);
      const std::vector<int> holders = holders_at(scaled_, outline_, end);
      sums[placed.bearing->support] -= shared;
      for (const int holder : holders) sums[holder] += shared / static_cast<double>(holders.size());
    }
  }
  int unknown = panel_unknowns_;
  for (const SupportLayout::Column& column : scaled_.layout.columns)
    sums[column.support] -= forces[unknown++];
  return sums;
}

}  // namespace biritz::fundamental
