#include "solvers/geometry/walls.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <utility>

namespace biritz {
namespace {

/// Turns what points into a shape into what points into the domain.
double side_of(int shape) { return shape == 0 ? 1 : -1; }

/// The `Curve` parameter at which the ray from the oval's centre through x meets it.
double radial_parameter(const Oval& oval, Vec2 x) {
  const Vec2 unit = oval.to_unit(x);
  return std::atan2(oval.clockwise ? -unit.y : unit.y, unit.x) / (2 * std::numbers::pi);
}

}  // namespace

Walls::Walls(Domain domain, std::vector<bool> absorbs)
    : domain_(std::move(domain)), absorbs_(std::move(absorbs)) {
  absorbs_.resize(domain_.parts().size());
  for (int part = 0; part < std::ssize(domain_.parts()); ++part) {
    if (domain_.parts()[part].face != 0) continue;
    shapes_.push_back(&domain_.shape(domain_.parts()[part].shape));
    first_part_of_shape_.push_back(part);
  }
}

void Walls::include(Clearance& clearance, int part, double distance) const {
  if (distance < clearance.distance) {
    clearance.part = part;
    clearance.distance = distance;
  }
  if (distance < clearance.distance_to_absorbing && absorbs_[part]) {
    clearance.distance_to_absorbing = distance;
  }
}

void Walls::include_box(Clearance& clearance, int shape, std::span<const double> x) const {
  const auto& box = std::get<Box>(*shapes_[shape]);
  // A hole's face that the point lies furthest beyond stands for the whole hole.
  Clearance within_hole;
  Clearance& faces = shape == 0 ? clearance : within_hole;
  for (int axis = 0; axis < std::ssize(x); ++axis) {
    const int lower_face = first_part_of_shape_[shape] + 2 * axis;
    include(faces, lower_face, x[axis] - box.min[axis]);
    include(faces, lower_face + 1, box.max[axis] - x[axis]);
  }
  if (shape > 0) include(clearance, within_hole.part, signed_distance(*shapes_[shape], x));
}

Clearance Walls::clearance(std::span<const double> x) const {
  Clearance clearance;
  bool has_sign = true;
  for (int index = 0; index < std::ssize(shapes_); ++index) {
    const Shape& shape = *shapes_[index];
    const int part = first_part_of_shape_[index];
    if (std::holds_alternative<Box>(shape)) {
      include_box(clearance, index, x);
    } else if (const auto* ellipse = std::get_if<Ellipse>(&shape)) {
      const double depth = 1 - norm(Oval{ellipse->center, ellipse->radii}.to_unit({x[0], x[1]}));
      include(clearance, part,
              side_of(index) * depth * std::min(ellipse->radii.x, ellipse->radii.y));
    } else if (std::holds_alternative<Ball>(shape)) {
      include(clearance, part, -side_of(index) * signed_distance(shape, x));
    } else {
      has_sign = false;
      for (const Curve& curve : domain_.outline()[index]) {
        include(clearance, curve.part, curve.distance_to({x[0], x[1]}));
      }
    }
  }
  if (!has_sign && !domain_.contains(x)) clearance.distance = -std::abs(clearance.distance);
  return clearance;
}

void Walls::project(std::span<const double> x, int part, std::span<double> foot,
                    std::span<double> normal) const {
  const int index = domain_.parts()[part].shape;
  const int face = domain_.parts()[part].face;
  const Shape& shape = *shapes_[index];
  if (const auto* box = std::get_if<Box>(&shape)) {
    for (std::size_t axis = 0; axis < x.size(); ++axis) {
      foot[axis] = std::clamp(x[axis], box->min[axis], box->max[axis]);
    }
    std::ranges::fill(normal, 0);
    foot[face / 2] = (face % 2 == 0 ? box->min : box->max)[face / 2];
    normal[face / 2] = face % 2 == 0 ? -side_of(index) : side_of(index);
  } else if (const auto* ball = std::get_if<Ball>(&shape)) {
    const double distance_from_center = signed_distance(shape, x) + ball->radius;
    for (std::size_t axis = 0; axis < x.size(); ++axis) {
      const double radial = (x[axis] - ball->center[axis]) / distance_from_center;
      foot[axis] = ball->center[axis] + ball->radius * radial;
      normal[axis] = side_of(index) * radial;
    }
  } else {
    const Curve& curve = domain_.curve(part);
    const auto* oval = std::get_if<Oval>(&curve.path);
    const double t =
        oval != nullptr ? radial_parameter(*oval, {x[0], x[1]}) : curve.nearest({x[0], x[1]});
    const Vec2 point = curve.point(t);
    const Vec2 outward = curve.normal(t);
    std::ranges::copy(std::array{point.x, point.y}, foot.begin());
    std::ranges::copy(std::array{outward.x, outward.y}, normal.begin());
  }
}

}  // namespace biritz
