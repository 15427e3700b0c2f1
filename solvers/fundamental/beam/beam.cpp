#include "solvers/fundamental/beam/beam.h"

#include <algorithm>
#include <cmath>

#include "solvers/fundamental/loads/loads.h"

namespace biritz::fundamental {

Beam::Beam(const NormalizedProblem& scaled) {
  const Problem& problem = scaled.problem;
  const Box& bounds = problem.domain.bounds();
  for (int side = 0; side < 2; ++side) {
    const double outward = side == 0 ? -1 : 1;
    const BoundaryPoint point{{outward}, {(side == 0 ? bounds.min : bounds.max)[0]}, {outward}};
    const EdgeLaw& law = scaled.law_on(side);
    ends[side] = {law.support, point, law.data_at({&point, 1})[0]};
  }
  for (const PointForce& force : scaled.point_forces) {
    if (std::abs(force.at[0]) > 1 - 1e-12) {
      ends[force.at[0] < 0 ? 0 : 1].data.force += force.force;
    } else {
      inner_forces.push_back(force);
      breaks.push_back(force.at[0]);
    }
  }
  ExprVector parts{problem.equation.source};
  for (const PatchLoad& patch : problem.equation.plate.patch_loads) {
    const Box& region = patch.region.bounds();
    const Expr x = coordinate(0);
    parts.push_back(select((region.min[0] < x) * (x < region.max[0]), patch.load, 0.0));
  }
  load = scaled.scaled_load(sum(parts));
  for (const Cell& cell : scan_domain(load, scaled)) {
    breaks.push_back(cell.high[0]);
    unresolved_load += cell.spread * cell.volume(1);
  }
  const int waves = static_cast<int>(2 / scaled.equation.decay_length()) + 1;
  for (int i = 0; i < waves; ++i) breaks.push_back(2.0 * i / waves - 1);
  std::ranges::sort(breaks);
  breaks.erase(std::ranges::unique(breaks).begin(), breaks.end());
}

}  // namespace biritz::fundamental
