#include "solvers/fundamental/loads/point_forces.h"

#include <numbers>

#include "solvers/fundamental/basis/sources.h"

namespace biritz::fundamental {

std::shared_ptr<const Term> under_point_forces(const Operator& equation,
                                               std::span<const PointForce> forces) {
  const bool is_plane = equation.dimension == 2;
  const SourceKind kind = is_plane ? SourceKind::force : SourceKind::space;
  const int width = neurons_per_source(kind, equation);
  const int neuron = equation.bends() ? kUnitForceNeuron : 0;
  const double per_force = is_plane ? 1 : -1 / (4 * std::numbers::pi);
  std::vector<Position> sites;
  sites.reserve(forces.size());
  std::vector<double> coefficients(forces.size() * width);
  for (const PointForce& force : forces) {
    coefficients[sites.size() * width + neuron] = per_force * force.force;
    sites.push_back(force.at);
  }
  return std::make_shared<Sources>(kind, equation, sites, coefficients);
}

}  // namespace biritz::fundamental
