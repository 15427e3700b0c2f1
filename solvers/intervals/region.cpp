#include "solvers/intervals/region.h"

#include <algorithm>
#include <cmath>

#include "engine/evaluator.h"
#include "solvers/geometry/curve_tree.h"
#include "solvers/geometry/walls.h"

namespace biritz::intervals {
namespace {

Box bounds_of_part(const Domain& domain, int part) {
  if (domain.dimension() == 2) {
    const auto [low, high] = extent_of(domain.curve(part));
    return {{low.x, low.y}, {high.x, high.y}};
  }
  const Shape& shape = domain.shape(domain.parts()[part].shape);
  Box box = bounds_of(shape);
  if (std::holds_alternative<Box>(shape)) {
    const int face = domain.parts()[part].face;
    box.min[face / 2] = box.max[face / 2] = (face % 2 == 0 ? box.min : box.max)[face / 2];
  }
  return box;
}

std::optional<Ball> as_ball(const Shape& shape) {
  const auto* ball = std::get_if<Ball>(&shape);
  return ball != nullptr ? std::optional(*ball) : std::nullopt;
}

long double true_volume(const Domain& domain) {
  long double volume = volume_of(domain.outer());
  for (const Hole& hole : domain.holes()) volume -= volume_of(hole.shape);
  return volume;
}

}  // namespace

void Region::add_axis(double min, double max) {
  const auto extend = [&](Box& box) {
    box.min.push_back(min);
    box.max.push_back(max);
  };
  extend(bounds);
  std::ranges::for_each(boxes, extend);
  is_reached = [across = is_reached](Point centre, double radius) {
    centre.pop_back();
    return across(centre, radius);
  };
  is_surface = is_surface || min == max;
  if (min < max) whole *= max - min;
}

std::vector<double> Region::points(int count) const {
  return sample(sampler().points(count), coordinates(static_cast<int>(bounds.min.size())), 0);
}

Region inside_of(const Domain& domain) {
  return {.bounds = domain.bounds(),
          .boxes = {domain.bounds()},
          .ball = as_ball(domain.outer()),
          .is_reached = [domain](const Point& centre,
                                 double radius) { return domain.contains(centre, radius); },
          .sampler = [domain] { return interior_sampler(domain); },
          .whole = true_volume(domain)};
}

Region surface_of(const Domain& domain, const std::vector<int>& parts) {
  Region region{
      .bounds = bounds_of_part(domain, parts.front()),
      .ball = as_ball(domain.shape(domain.parts()[parts.front()].shape)),
      .is_surface = true,
      .is_reached =
          [walls = Walls(domain)](const Point& centre, double radius) {
            return std::abs(walls.clearance(centre).distance) <= radius;
          },
      .sampler = [domain, parts]() -> Sampler { return {boundary_sampler(domain, parts)}; },
      .whole = true_volume(domain) * domain.boundary_to_volume(),
      .share = 0};
  if (domain.parts()[parts.front()].shape != domain.parts()[parts.back()].shape)
    region.ball.reset();
  for (const int part : parts) {
    const Box& box = region.boxes.emplace_back(bounds_of_part(domain, part));
    for (int axis = 0; axis < domain.dimension(); ++axis) {
      region.bounds.min[axis] = std::min(region.bounds.min[axis], box.min[axis]);
      region.bounds.max[axis] = std::max(region.bounds.max[axis], box.max[axis]);
    }
    region.share += domain.parts()[part].share;
  }
  return region;
}

}  // namespace biritz::intervals
