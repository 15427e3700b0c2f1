#include "solvers/geometry/branch.h"

#include <utility>

namespace biritz {

Branch::Branch(const Curve& piece, bool transposed) {
  const auto seen = [&](Vec2 vector) { return transposed ? Vec2{vector.y, vector.x} : vector; };
  left = seen(piece.start());
  right = seen(piece.end());
  runs_right = left.x < right.x;
  if (!runs_right) std::swap(left, right);
  const double middle = (piece.from + piece.to) / 2;
  const Vec2 velocity = seen(piece.velocity(middle));
  anchor = seen(piece.point(middle));
  slope = velocity.y / velocity.x;
  if (piece.is_straight()) return;
  const Vec2 radii = seen(piece.oval()->radii);
  const double aspect = std::pow(radii.y / radii.x, 2);
  const double bend = piece.curvature(middle) * std::pow(norm(velocity) / velocity.x, 3);
  b = (transposed ? -bend : bend) / (aspect + slope * slope);
  a = aspect * b;
}

Vec2 Branch::at(double x) const {
  if (x <= left.x) return {x, left.y};
  if (x >= right.x) return {x, right.y};
  if (b == 0) return {x, std::lerp(left.y, right.y, (x - left.x) / (right.x - left.x))};
  return {x, anchor.y + rise_of_conic(x - anchor.x, slope, a, b)};
}

double Branch::slope_at(double x) const {
  const Vec2 offset = at(x) - anchor;
  return (slope + a * offset.x) / (1 - b * offset.y);
}

}  // namespace biritz
