#include "solvers/geometry/curve_formulas.h"

#include <numbers>

namespace biritz {
namespace {

ExprVector turned_by(const ExprVector& vector, const Expr& angle) {
  return {cos(angle) * vector[0] - sin(angle) * vector[1],
          sin(angle) * vector[0] + cos(angle) * vector[1]};
}

}  // namespace

CurveFormulas formulas_of(const SideNumbers& side, const Expr& t) {
  const Expr is_straight = equal(side.turn, 0);
  const Expr half = side.turn / 2 * t;
  const Expr share = is_straight * t + 2 / (side.turn + is_straight) * sin(half);
  const ExprVector chord = turned_by(side.velocity, half);
  return {{side.start[0] + chord[0] * share, side.start[1] + chord[1] * share},
          turned_by(side.normal, side.turn * t),
          side.turn / sqrt(squared_norm(side.velocity))};
}

CurveFormulas formulas_of(const Curve& curve, const Expr& t) {
  if (!curve.is_on_closed_path()) {
    const auto both = [](Vec2 vector) { return ExprVector{vector.x, vector.y}; };
    return formulas_of(SideNumbers{both(curve.point(0)), both(curve.velocity(0)),
                                   both(curve.normal(0)), curve.turn()},
                       t);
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
