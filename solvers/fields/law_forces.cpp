#include "solvers/fields/law_forces.h"

#include <algorithm>
#include <cmath>

#include "solvers/fields/design_moments.h"
#include "solvers/problem/plates/corners.h"
#include "solvers/problem/plates/resultants.h"

namespace biritz {
namespace {

/// The stresses add up on each face as moments do.
void set_stresses(PlateForces& forces, double per_moment, double per_force) {
  for (const double side : {-per_moment, per_moment}) {
    const PlateForces face{.mx = side * forces.mx + per_force * forces.nx,
                           .my = side * forces.my + per_force * forces.ny,
                           .mxy = side * forces.mxy + per_force * forces.nxy};
    forces.stress = std::max(forces.stress, face.moment());
    forces.von_mises = std::max(forces.von_mises, von_mises_moment(face));
  }
}

}  // namespace

std::vector<PlateForces> law_forces(const Problem& problem, const Solution& solution,
                                    std::span<const double> points, int threads) {
  const PlateLaw& law = *problem.equation.plate.law;
  const Resultants of(problem);
  const std::pair<double PlateForces::*, Expr> members[] = {
      {&PlateForces::u, of.u},
      {&PlateForces::mx, of.moments.xx},
      {&PlateForces::my, of.moments.yy},
      {&PlateForces::mxy, of.moments.xy},
      {&PlateForces::qx, of.shear[0]},
      {&PlateForces::qy, of.shear[1]},
      {&PlateForces::vx, of.edge_force({1, 0}, 0)},
      {&PlateForces::vy, of.edge_force({0, 1}, 0)},
      {&PlateForces::nx, of.membrane.xx},
      {&PlateForces::ny, of.membrane.yy},
      {&PlateForces::nxy, of.membrane.xy}};
  // A solid section has the area 6/h times its modulus.
  const Expr per_moment = law.section_modulus ? 1 / *law.section_modulus : 0.0;
  ExprVector formulas{per_moment, per_moment * law.thickness.value_or(0) / 6};
  for (const auto& [member, formula] : members) formulas.push_back(formula);
  const std::vector<double> values = solution.values_of(formulas, points, threads);

  const std::vector<RoughCorner> corners = rough_corners(problem);
  std::vector<PlateForces> all(values.size() / formulas.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto row = std::span(values).subspan(i * formulas.size());
    PlateForces& forces = all[i];
    for (std::size_t k = 0; k < std::size(members); ++k) forces.*members[k].first = row[2 + k];
    set_stresses(forces, row[0], row[1]);
    for (const RoughCorner& corner : corners) {
      const Ball near{corner.junction.at, kRoughReach * problem.domain.size()};
      if (signed_distance(near, points.subspan(2 * i, 2)) > 0) continue;
      forces.of_shear = {.error = INFINITY, .allowed = 0};
      if (corner.order == 2) forces.of_moments = forces.of_shear;
    }
  }
  return all;
}

}  // namespace biritz
