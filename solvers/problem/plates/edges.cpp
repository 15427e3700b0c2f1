#include "solvers/problem/plates/edges.h"

#include <algorithm>
#include <cmath>

namespace biritz {

bool Junction::is_corner() const { return std::abs(turn_between(*before, *after)) > 1e-6; }

std::vector<Junction> junctions_of(const Domain& domain) {
  std::vector<Junction> vertices;
  for (const Loop& loop : domain.outline()) {
    for (std::size_t i = 0; loop.size() > 1 && i < loop.size(); ++i) {
      const Curve& after = loop[(i + 1) % loop.size()];
      vertices.push_back({{after.start().x, after.start().y}, &loop[i], &after});
    }
  }
  return vertices;
}

bool is_same_place(const Domain& domain, std::span<const double> a, std::span<const double> b) {
  return signed_distance(Ball{{a.begin(), a.end()}, domain.boundary_tolerance()}, b) <= 0;
}

Expr squared_distance_to(const Point& at) {
  return squared_norm({coordinate(0) - at[0], coordinate(1) - at[1]});
}

Point end_of_beam(const Domain& domain, int part) {
  return part == 0 ? domain.bounds().min : domain.bounds().max;
}

ExprVector normal_on(const Domain& domain, int part) {
  if (domain.dimension() == 1) return {part == 0 ? -1.0 : 1.0, 0};
  const Curve& curve = domain.curve(part);
  if (curve.is_straight()) return {curve.normal(0).x, curve.normal(0).y};
  const Vec2 centre = curve.oval()->center;
  const Vec2 radii = signed_radii(domain, part);
  const Expr x = (coordinate(0) - centre.x) / (radii.x * std::abs(radii.x));
  const Expr y = (coordinate(1) - centre.y) / (radii.y * std::abs(radii.y));
  const Expr length = sqrt(squared_norm({x, y}));
  return {x / length, y / length};
}

Vec2 signed_radii(const Domain& domain, int part) {
  if (domain.dimension() == 1 || domain.curve(part).is_straight()) return {};
  const Curve& curve = domain.curve(part);
  return std::copysign(1, curve.curvature(0)) * curve.oval()->radii;
}

Expr curvature_at(const ExprVector& normal, Vec2 radii) {
  if (radii.x == radii.y) return radii.x == 0 ? 0 : 1 / radii.x;
  return std::copysign(std::pow(radii.x * radii.y, -2), radii.x) *
         pow(squared_norm({radii.x * normal[0], radii.y * normal[1]}), 1.5);
}

}  // namespace biritz
