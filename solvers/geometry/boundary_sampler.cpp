#include <algorithm>
#include <array>
#include <functional>
#include <numbers>
#include <numeric>
#include <optional>

#include "solvers/geometry/curve_formulas.h"
#include "solvers/geometry/draws.h"
#include "solvers/geometry/sampler.h"

namespace biritz {
namespace {

/// Parts of one kind of shape. One expression serves them all, and reads its numbers from tables.
struct PartFamily {
  const Domain& domain;
  std::vector<int> parts;
  Expr index;  ///< Into `parts`.

  /// What `number_of` gives for the part that was drawn.
  [[nodiscard]] Expr of_part(const std::function<double(int)>& number_of) const {
    std::vector<double> values(parts.size());
    std::ranges::transform(parts, values.begin(), number_of);
    return entry_of(std::move(values), index);
  }

  /// The same, from its shape and its face.
  template <class Kind, class Function>
  [[nodiscard]] Expr of_face(const Function& number_of) const {
    return of_part([&](int i) -> double {
      const Part& part = domain.parts()[i];
      return number_of(std::get<Kind>(domain.shape(part.shape)), part.face);
    });
  }

  /// 1 on the outer shape, and −1 on a hole, out of which the domain's normal does not point.
  [[nodiscard]] Expr side() const {
    return of_part([&](int i) { return domain.parts()[i].shape == 0 ? 1 : -1; });
  }
};

BoundarySampler on_boxes(const PartFamily& family) {
  const Expr fixed_axis = family.of_face<Box>([](const Box&, int face) { return face / 2; });
  const Expr level = family.of_face<Box>(
      [](const Box& box, int face) { return (face % 2 == 0 ? box.min : box.max)[face / 2]; });
  const Expr outward =
      family.side() * family.of_face<Box>([](const Box&, int face) { return face % 2 * 2 - 1; });
  BoundarySampler sampler;
  for (int axis = 0; axis < family.domain.dimension(); ++axis) {
    const Expr low = family.of_face<Box>([&](const Box& box, int) { return box.min[axis]; });
    const Expr side =
        family.of_face<Box>([&](const Box& box, int) { return box.max[axis] - box.min[axis]; });
    const Expr is_fixed = equal(fixed_axis, axis);
    sampler.position.push_back(select(is_fixed, level, low + side * uniform(axis + 1)));
    sampler.normal.push_back(is_fixed * outward);
  }
  return sampler;
}

BoundarySampler on_balls(const PartFamily& family) {
  const ExprVector direction = random_direction(family.domain.dimension());
  const Expr radius = family.of_face<Ball>([](const Ball& ball, int) { return ball.radius; });
  const Expr side = family.side();
  BoundarySampler sampler;
  for (int axis = 0; axis < family.domain.dimension(); ++axis) {
    const Expr center =
        family.of_face<Ball>([&](const Ball& ball, int) { return ball.center[axis]; });
    sampler.position.push_back(center + radius * direction[axis]);
    sampler.normal.push_back(side * direction[axis]);
  }
  return sampler;
}

/// A uniform angle crowds the points at the sharp ends, so a point is kept with a chance in
/// proportion to the speed there. `draw_weight` makes up for those that are lost.
BoundarySampler on_ellipses(const PartFamily& family) {
  const auto entry = [&](Vec2 Ellipse::* vector, double Vec2::* axis) {
    return family.of_face<Ellipse>([&](const Ellipse& each, int) { return each.*vector.*axis; });
  };
  const Expr a = entry(&Ellipse::radii, &Vec2::x);
  const Expr b = entry(&Ellipse::radii, &Vec2::y);
  const ExprVector direction = random_direction(2);
  const ExprVector across = {b * direction[0], a * direction[1]};
  const Expr speed = sqrt(squared_norm(across));
  const Expr scale = family.side() / speed;
  BoundarySampler sampler;
  sampler.position = {entry(&Ellipse::center, &Vec2::x) + a * direction[0],
                      entry(&Ellipse::center, &Vec2::y) + b * direction[1]};
  sampler.normal = {scale * across[0], scale * across[1]};
  sampler.accept = uniform(2) * max(a, b) < speed;
  return sampler;
}

BoundarySampler on_polygons(const PartFamily& family) {
  const auto at_start = [&](Vec2 (Curve::*vector)(double) const) {
    const auto entry = [&](double Vec2::* axis) {
      return family.of_part([&](int part) { return (family.domain.curve(part).*vector)(0).*axis; });
    };
    return ExprVector{entry(&Vec2::x), entry(&Vec2::y)};
  };
  const Expr turn = family.of_part([&](int part) { return family.domain.curve(part).turn(); });
  const CurveFormulas side =
      formulas_of(SideNumbers{at_start(&Curve::point), at_start(&Curve::velocity),
                              at_start(&Curve::normal), turn},
                  uniform(1));
  return {{side.point}, side.normal};
}

/// In the order of the alternatives of `Shape`.
constexpr std::array kFamilySamplers = {on_boxes, on_balls, on_ellipses, on_polygons};

/// The part's measure, over the share of its points that is accepted.
double draw_weight(const Domain& domain, int index) {
  const Part& part = domain.parts()[index];
  const auto* ellipse = std::get_if<Ellipse>(&domain.shape(part.shape));
  if (ellipse == nullptr) return part.share;
  const double major = std::max(ellipse->radii.x, ellipse->radii.y);
  return part.share * 2 * std::numbers::pi * major / domain.curve(index).length();
}

BoundarySampler either(const Expr& condition, BoundarySampler first,
                       const BoundarySampler& second) {
  for (std::size_t axis = 0; axis < first.position.size(); ++axis) {
    first.position[axis] = select(condition, first.position[axis], second.position[axis]);
    first.normal[axis] = select(condition, first.normal[axis], second.normal[axis]);
  }
  if (!first.accept.constant() || !second.accept.constant()) {
    first.accept = select(condition, first.accept, second.accept);
  }
  return first;
}

}  // namespace

BoundarySampler boundary_sampler(const Domain& domain) {
  std::vector<int> all(domain.parts().size());
  std::iota(all.begin(), all.end(), 0);
  return boundary_sampler(domain, all);
}

BoundarySampler boundary_sampler(const Domain& domain, std::span<const int> parts) {
  std::array<std::vector<int>, kFamilySamplers.size()> families;
  for (const int part : parts) {
    families[domain.shape(domain.parts()[part].shape).index()].push_back(part);
  }
  std::vector<double> order;
  std::vector<double> weights;
  for (const std::vector<int>& family : families) {
    for (const int part : family) {
      order.push_back(part);
      weights.push_back(draw_weight(domain, part));
    }
  }
  const Expr drawn = weighted_index(std::move(weights));

  std::optional<BoundarySampler> sampler;
  double first = 0;
  for (std::size_t kind = 0; kind < families.size(); ++kind) {
    if (families[kind].empty()) continue;
    const BoundarySampler own = kFamilySamplers[kind]({domain, families[kind], drawn - first});
    sampler = sampler ? either(drawn < first, *sampler, own) : own;
    first += static_cast<double>(families[kind].size());
  }
  sampler.value().part = entry_of(std::move(order), drawn);
  return *sampler;
}

}  // namespace biritz
