#include "solvers/problem/plates/corners.h"

#include <cmath>
#include <numbers>

#include "engine/evaluator.h"

namespace biritz {
namespace {

/// In right angles. Up to here, u vanishes faster than r^1.5 where a held edge meets a free one.
constexpr double kWidestMildCorner = 1.4;
/// Of the plate's width.
constexpr double kFadingReach = 0.3;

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

}  // namespace

/// The angles are those of Williams's wedges.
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

std::vector<RoughCorner> rough_corners(const Problem& problem) {
  std::vector<RoughCorner> corners;
  for (const Junction& junction : junctions_of(problem.domain)) {
    const int order = rough_order(problem, junction);
    if (order > 3) continue;
    const bool is_mild =
        order == 2 &&
        problem.condition_on(junction.before->part).is_free() !=
            problem.condition_on(junction.after->part).is_free() &&
        isotropic_angle(problem.equation.plate.law->bending, junction) < kWidestMildCorner;
    corners.push_back({junction, order, is_mild});
  }
  return corners;
}

Expr fading(const Problem& problem, double power) {
  const double reach = kFadingReach * 4 / problem.domain.boundary_to_volume();
  Expr factor = 1;
  for (const RoughCorner& corner : rough_corners(problem)) {
    if (!corner.is_mild) continue;
    const Expr distance_squared = squared_distance_to(corner.junction.at) / (reach * reach);
    // The floor keeps its derivatives finite at the corner itself.
    factor = factor * pow((distance_squared + 1e-8) / (distance_squared + 1), power / 2);
  }
  return factor;
}

}  // namespace biritz
