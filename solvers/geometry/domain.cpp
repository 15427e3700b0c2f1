#include "solvers/geometry/domain.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "solvers/geometry/checks.h"
#include "solvers/geometry/curve_tree.h"
#include "solvers/geometry/shape_loop.h"

namespace biritz {
namespace {

std::string part_name(const std::string& shape_name, bool is_hole, const std::string& face) {
  if (face.empty()) return shape_name;
  return is_hole ? shape_name + '.' + face : face;
}

}  // namespace

std::string face_name(const Shape& shape, int face) {
  if (const auto* polygon = std::get_if<Polygon>(&shape)) {
    return "edge" + std::to_string(polygon->numbers.empty() ? face + 1 : polygon->numbers[face]);
  }
  if (!std::holds_alternative<Box>(shape)) return "";
  return axis_name(face / 2) + (face % 2 == 0 ? "min" : "max");
}

struct Domain::Data {
  Shape outer;
  std::vector<Hole> holes;
  Box bounds;
  double size = 0;
  double rounding = 0;
  double slack = 0;
  long double volume = 0;
  long double boundary_measure = 0;
  std::vector<Part> parts;
  std::vector<Loop> outline;
  std::vector<Curve> curve_of_part;
  CurveTree tree;
};

Domain::Domain(Shape outer, std::vector<Hole> holes) {
  check_shapes(outer, holes);
  const auto data = std::make_shared<Data>();
  data_ = data;
  data->bounds = bounds_of(outer);
  data->size = longest_side(data->bounds);
  data->rounding = rounding_error(data->bounds);
  data->outer = dimension() == 1 ? data->bounds : std::move(outer);
  data->holes = std::move(holes);

  std::vector<long double> measures;
  for (int index = 0; index <= std::ssize(data->holes); ++index) {
    const Shape& own = shape(index);
    const bool is_hole = index > 0;
    data->volume += is_hole ? -volume_of(own) : volume_of(own);
    if (const auto* polygon = std::get_if<Polygon>(&own)) {
      data->slack = std::max(data->slack, polygon->slack);
    }
    if (dimension() == 2) {
      data->outline.push_back(loop_of(own, is_hole, static_cast<int>(measures.size())));
    }
    int face = 0;
    for (const long double measure : face_measures(own)) {
      data->parts.push_back(
          {part_name(shape_name(index), is_hole, face_name(own, face)), index, face});
      measures.push_back(measure);
      data->boundary_measure += measure;
      ++face;
    }
  }
  for (std::size_t part = 0; part < measures.size(); ++part) {
    // A small hole in many dimensions would otherwise round to no share at all.
    data->parts[part].share = std::max(static_cast<double>(measures[part] / data->boundary_measure),
                                       std::numeric_limits<double>::min());
  }

  for (const Loop& loop : data->outline) {
    data->curve_of_part.insert(data->curve_of_part.end(), loop.begin(), loop.end());
  }
  std::ranges::sort(data->curve_of_part, {}, &Curve::part);
  data->tree = CurveTree(data->outline);
  check_layout(*this, data->tree);
}

int Domain::dimension() const { return static_cast<int>(data_->bounds.min.size()); }
const Shape& Domain::outer() const { return data_->outer; }
const std::vector<Hole>& Domain::holes() const { return data_->holes; }
const Box& Domain::bounds() const { return data_->bounds; }
double Domain::size() const { return data_->size; }
double Domain::boundary_tolerance() const { return 1e-6 * size() + data_->slack; }
double Domain::volume() const { return static_cast<double>(data_->volume); }
double Domain::boundary_measure() const { return static_cast<double>(data_->boundary_measure); }
const std::vector<Part>& Domain::parts() const { return data_->parts; }
const std::vector<Loop>& Domain::outline() const { return data_->outline; }
const Curve& Domain::curve(int part) const { return data_->curve_of_part[part]; }

const Shape& Domain::shape(int index) const {
  return index == 0 ? data_->outer : data_->holes[index - 1].shape;
}

std::string Domain::shape_name(int index) const {
  if (index == 0) return "outer";
  const std::string& name = data_->holes[index - 1].name;
  return name.empty() ? "hole" + std::to_string(index) : name;
}

double Domain::boundary_to_volume() const {
  return static_cast<double>(data_->boundary_measure / data_->volume);
}

bool Domain::contains(std::span<const double> point, double tolerance) const {
  if (!std::ranges::all_of(point, [](double x) { return std::isfinite(x); })) return false;
  const double gap = tolerance + data_->rounding;
  if (dimension() != 2) {
    const auto swallows = [&](const Hole& hole) {
      return signed_distance(hole.shape, point) < -gap;
    };
    return signed_distance(outer(), point) <= gap && std::ranges::none_of(holes(), swallows);
  }
  const Vec2 at{point[0], point[1]};
  bool inside = false;
  data_->tree.cast_ray(at, [&](const Curve&) { inside = !inside; });
  if (inside) return true;
  data_->tree.search(Extent{at, at}.grown(gap),
                     [&](const Curve& curve) { inside = inside || is_near(curve, at, gap); });
  return inside;
}

Joint Domain::joint_at(std::span<const double> point) const {
  const double gap = boundary_tolerance();
  Joint joint;
  if (dimension() == 2) {
    const Vec2 at{point[0], point[1]};
    const Curve* before = nullptr;
    const Curve* after = nullptr;
    data_->tree.search(Extent{at, at}.grown(gap), [&](const Curve& curve) {
      if (norm(curve.end() - at) <= gap) before = &curve;
      if (norm(curve.start() - at) <= gap) after = &curve;
    });
    if (before == nullptr || after == nullptr || before->part == after->part) return joint;
    const Vec2 from = before->normal(before->to);
    const Vec2 to = after->normal(after->from);
    return {{before->part, after->part},
            std::abs(cross(from, to)) > 1e-9 && (cross(from, to) < 0 || dot(from, to) > 1e-9)};
  }
  for (int index = 0; index < std::ssize(parts()); ++index) {
    const Part& part = parts()[index];
    const Box* box = std::get_if<Box>(&shape(part.shape));
    if (box == nullptr) continue;
    const int axis = part.face / 2;
    const double level = part.face % 2 == 0 ? box->min[axis] : box->max[axis];
    if (std::abs(point[axis] - level) > gap || signed_distance(shape(part.shape), point) > gap)
      continue;
    joint.parts.push_back(index);
    joint.is_wide = part.shape > 0;
  }
  return joint.parts.size() > 1 ? joint : Joint{};
}

}  // namespace biritz
