#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/error.h"
#include "solvers/geometry/curve.h"
#include "solvers/geometry/shape.h"

namespace biritz {

struct Hole {
  Shape shape;
  std::string name;  ///< May be empty.
};

/// A smooth piece of the boundary: a face of a box, a side of a polygon, a sphere or an ellipse.
/// The sides into which fillets or smoothing divide an edge share its name.
struct Part {
  std::string name;  ///< Such as "xmin", "edge3", "outer", "hole1" or "duct.edge2".
  int shape = 0;     ///< 0 for the outer shape, and i + 1 for hole i.
  /// On a box, 2·axis for the lower face and 2·axis + 1 for the upper. On a polygon, the index of
  /// the side's first vertex.
  int face = 0;
  double share = 0;  ///< Its fraction of the boundary's measure.
};

/// The name of a face within its shape, such as "xmin" or "edge3". A ball's or an ellipse's is "".
std::string face_name(const Shape& shape, int face);

/// What is wrong with one of a domain's shapes.
class ShapeError : public InputError {
 public:
  ShapeError(int shape, const std::string& cause) : InputError(cause), shape_(shape) {}
  /// Counted as `Part::shape` is.
  [[nodiscard]] int shape() const { return shape_; }

 private:
  int shape_;
};

/// How parts of the boundary meet at a point.
struct Joint {
  std::vector<int> parts;  ///< Empty unless several meet there.
  bool is_wide = false;  ///< Whether they enclose more than a right angle, but for a straight one.
};

/// A shape less its holes. It is connected, and immutable, so copies are cheap.
class Domain {
 public:
  /// Throws ShapeError unless each shape is sound, and the holes lie inside `outer` and apart. In
  /// 1-D there are no holes and a ball becomes a box, so part 0 is the left end and 1 the right.
  explicit Domain(Shape outer, std::vector<Hole> holes = {});

  [[nodiscard]] int dimension() const;
  [[nodiscard]] const Shape& outer() const;
  [[nodiscard]] const std::vector<Hole>& holes() const;
  /// Counted as `Part::shape` is.
  [[nodiscard]] const Shape& shape(int index) const;
  /// "outer", or the hole's own name, or else "hole1", …
  [[nodiscard]] std::string shape_name(int index) const;
  [[nodiscard]] const Box& bounds() const;
  /// The longest side of `bounds`.
  [[nodiscard]] double size() const;

  /// In many dimensions these two can pass the range of a double. Their ratio cannot.
  [[nodiscard]] double volume() const;
  [[nodiscard]] double boundary_measure() const;
  /// |∂Ω| / |Ω|.
  [[nodiscard]] double boundary_to_volume() const;

  /// Those of the outer shape, then those of each hole.
  [[nodiscard]] const std::vector<Part>& parts() const;
  /// In 2-D the outer loop, then one for each hole, with one curve for each part. Otherwise empty.
  [[nodiscard]] const std::vector<Loop>& outline() const;
  /// In 2-D, the part's curve in `outline`.
  [[nodiscard]] const Curve& curve(int part) const;

  /// Whether the point is in the closed domain, or no further than `tolerance` from it.
  [[nodiscard]] bool contains(std::span<const double> point, double tolerance = 0) const;
  /// For a point of the domain, to within `boundary_tolerance`.
  [[nodiscard]] Joint joint_at(std::span<const double> point) const;
  /// How far outside a user's point may lie and still count as on the boundary.
  [[nodiscard]] double boundary_tolerance() const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace biritz
