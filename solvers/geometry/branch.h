#pragma once

#include "solvers/geometry/curve.h"

namespace biritz {

/// One of `monotone_pieces`, as a function y(x). With (u, v) the offset from `anchor`, it is the
/// conic 2v = 2·slope·u + a·u² + b·v², a form that loses no digits on a nearly straight arc.
struct Branch {
  /// If it is `transposed`, x and y change places.
  explicit Branch(const Curve& piece, bool transposed = false);

  [[nodiscard]] Vec2 at(double x) const;
  [[nodiscard]] double slope_at(double x) const;

  Vec2 left;
  Vec2 right;
  bool runs_right = false;
  Vec2 anchor;
  double slope = 0;
  double a = 0;
  double b = 0;  ///< Has the sign of y″.
};

/// The v of a `Branch` at u, in numbers or in expressions.
template <class Number>
Number rise_of_conic(const Number& u, const Number& slope, const Number& a, const Number& b) {
  using std::abs;
  using std::sqrt;
  const Number g = u * (2 * slope + a * u);
  return g / (1 + sqrt(abs(1 - b * g)));
}

}  // namespace biritz
