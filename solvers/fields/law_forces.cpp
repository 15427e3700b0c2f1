#include "solvers/fields/law_forces.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "engine/evaluator.h"
#include "solvers/fields/design_moments.h"
#include "solvers/problem/plates/resultants.h"

namespace biritz {
namespace {

/// Of the plate's size: how far from a rough corner the forces are withheld.
constexpr double kRoughReach = 0.05;

/// The corner's inner angle in right angles, once y is stretched to make dx and dy equal.
double isotropic_angle(const Rigidities& bending, const Junction& junction) {
  const double stretch = Evaluator({pow(bending.dx / bending.dy, 0.25)}, 2)(junction.at, 1)[0];
  const auto stretched = [&](Vec2 way) { return Vec2{way.x, stretch * way.y}; };
  const double turn = angle_between(stretched(junction.before->velocity(1)),
                                    stretched(junction.after->velocity(0)));
  return 2 - 2 * turn / std::numbers::pi;
}

/// Whether the forces in the plane may be unbounded at a convex corner.
bool is_rough_in_plane(InPlane before, InPlane after, bool is_obtuse) {
  if (before == InPlane::sliding || after == InPlane::sliding) return is_obtuse;
  return before != after;
}

/// The lowest order of derivatives that are not known to be bounded, from Williams's wedges.
int rough_order(const Problem& problem, const Junction& junction) {
  constexpr double kRounding = 1e-6;
  constexpr int kNone = 4;
  const BoundaryCondition& before = problem.condition_on(junction.before->part);
  const BoundaryCondition& after = problem.condition_on(junction.after->part);
  const auto count = [&](Trace first, Trace second) {
    return static_cast<int>(before.gives(first) && before.gives(second)) +
           static_cast<int>(after.gives(first) && after.gives(second));
  };
  const int clamped = count(Trace::value, Trace::slope);
  const int free = count(Trace::shear, Trace::moment);
  const int guided = count(Trace::shear, Trace::slope);
  if (!junction.is_corner())
    return before.type == after.type && before.in_plane == after.in_plane ? kNone : 2;
  const double angle = isotropic_angle(problem.equation.plate.law->bending, junction);
  const bool is_right = std::abs(angle - 1) < kRounding;
  const bool is_obtuse = angle > 1 && !is_right;
  if (angle > 2 || (clamped == 1 && free == 1)) return 2;
  if (is_rough_in_plane(before.in_plane, after.in_plane, is_obtuse)) return 2;
  if (is_obtuse) return clamped == 2 || free == 2 ? 3 : 2;
  // With its mirror image in the guided edge, this is an obtuse simply supported corner.
  if (guided == 1 && clamped + free == 0 && !is_right && angle > 0.5 + kRounding) return 2;
  return clamped == 2 || (is_right && free < 2) ? kNone : 3;
}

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

std::vector<Singularity> rough_corners(const Problem& problem) {
  std::vector<Singularity> corners;
  for (const Junction& junction : junctions_of(problem.domain)) {
    const int order = rough_order(problem, junction);
    if (order <= 3) corners.push_back({.at = junction.at, .order = order});
  }
  return corners;
}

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

  const std::vector<Singularity> corners = rough_corners(problem);
  std::vector<PlateForces> all(values.size() / formulas.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto row = std::span(values).subspan(i * formulas.size());
    PlateForces& forces = all[i];
    for (std::size_t k = 0; k < std::size(members); ++k) forces.*members[k].first = row[2 + k];
    set_stresses(forces, row[0], row[1]);
    for (const Singularity& corner : corners) {
      const Vec2 offset{points[2 * i] - corner.at[0], points[2 * i + 1] - corner.at[1]};
      if (norm(offset) > kRoughReach * problem.domain.size()) continue;
      forces.of_shear = {.error = INFINITY, .allowed = 0};
      if (corner.order == 2) forces.of_moments = forces.of_shear;
    }
  }
  return all;
}

}  // namespace biritz
