#include "solvers/geometry/curve_formulas.h"

#include <numbers>

namespace biritz {

CurveFormulas formulas_of(const Curve& curve, const Expr& t) {
  if (curve.is_straight()) {
    const Vec2 start = curve.point(0);
    const Vec2 step = curve.velocity(0);
    const Vec2 normal = curve.normal(0);
    return {{start.x + step.x * t, start.y + step.y * t}, {normal.x, normal.y}, 0.0};
  }
  const auto& [centre, radii, clockwise] = *curve.oval();
  const double sense = clockwise ? -1 : 1;
  const Expr across = cos(2 * std::numbers::pi * t);
  const Expr up = sense * sin(2 * std::numbers::pi * t);
  const Expr speed =
      radii.x == radii.y ? radii.x : sqrt(square(radii.y * across) + square(radii.x * up));
  return {{centre.x + radii.x * across, centre.y + radii.y * up},
          {sense * radii.y * across / speed, sense * radii.x * up / speed},
          sense * radii.x * radii.y / (speed * speed * speed)};
}

}  // namespace biritz
