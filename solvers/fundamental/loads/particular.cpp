#include "solvers/fundamental/loads/particular.h"

#include "solvers/fundamental/loads/point_forces.h"

namespace biritz::fundamental {
namespace {

/// A point of an edge lies this near to it, and none of another edge does.
constexpr double kOnEdge = 1e-13;

}  // namespace

ParticularSolution meet_loads(const PreparedProblem& prepared, double accuracy, double least_total,
                              FitPlace& place, const TieBreaker& tie_breaker) {
  const NormalizedProblem& scaled = prepared.scaled;
  const Loads& loads = prepared.loads();
  Expansion known(loads.patches.begin(), loads.patches.end());
  known.insert(known.end(), loads.lines.begin(), loads.lines.end());
  const std::vector<PointForce>& forces =
      scaled.dimension() == 2 ? prepared.outline().inner_forces : scaled.point_forces;
  if (!forces.empty()) known.push_back(under_point_forces(scaled.equation, forces));
  ParticularSolution found{.expansion = known, .doubt = loads.patch_misfit};
  if (loads.rest.is_zero()) return found;
  const SmoothFit fit =
      fit_smooth(loads.rest, loads.cells, scaled, accuracy, least_total, place, tie_breaker);
  found.expansion.push_back(fit.series);
  found.missed_peak = fit.missed_peak;
  if (fit.doubt > 1e-13 * fit.total || fit.coarser) found.doubt += fit.doubt;
  if (found.doubt == 0 || !fit.coarser) return found;
  found.coarser = known;
  found.coarser.push_back(fit.coarser);
  return found;
}

std::vector<double> edge_loads_in(const Conditions& conditions, const PreparedProblem& load_case) {
  const NormalizedProblem& scaled = load_case.scaled;
  std::vector<double> targets(conditions.rows());
  for (const Corner& corner : load_case.outline().corners) {
    if (corner.force == 0) continue;
    for (const auto& [at, row, weight] : conditions.corner_forces)
      targets[row] += is_same_place(in_plane(at), corner.at) ? weight * corner.force : 0;
  }
  for (const SupportLayout::Stretch& stretch : scaled.layout.stretches) {
    if (stretch.load.is_zero()) continue;
    std::vector<Conditions::EdgeForce> forces = conditions.edge_forces;
    std::erase_if(forces, [&](const Conditions::EdgeForce& force) {
      return stretch.curve.distance_to(in_plane(force.at)) > kOnEdge;
    });
    std::vector<Position> points(forces.size());
    std::ranges::transform(forces, points.begin(), &Conditions::EdgeForce::at);
    const std::vector<double> loads = values_of(
        scaled.frame.length / scaled.unit_force() * scaled.in_scaled(stretch.load), points);
    for (std::size_t i = 0; i < forces.size(); ++i)
      targets[forces[i].row] += forces[i].weight * loads[i];
  }
  return targets;
}

}  // namespace biritz::fundamental
