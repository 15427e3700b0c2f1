#pragma once

#include <array>
#include <span>

#include "solvers/geometry/vec2.h"

namespace biritz::fundamental {

/// Nelder and Mead's climb to a local maximum, along a line or in the plane. It needs no
/// derivatives, and follows a sharp ridge. The caller measures each trial, so that many climbs can
/// share one evaluation. A point that is out of bounds has the height −∞.
class Simplex {
 public:
  /// The other vertices lie one of the one or two `steps` from the start. `relief` is how much the
  /// height varies over such a step.
  Simplex(Vec2 start, double height, std::span<const Vec2> steps, double relief);

  /// The point whose height is wanted next.
  [[nodiscard]] Vec2 trial() const;
  void take(double height);

  /// How much the height has varied over the last few moves, and so about how much is left to gain.
  [[nodiscard]] double relief() const { return relief_; }
  [[nodiscard]] bool is_finished() const;

 private:
  enum class Move : unsigned char { measure, reflect, expand, contract };

  struct Vertex {
    Vec2 at;
    double height = 0;
  };

  /// On the line from the middle of the other vertices, at 0, to the lowest, at 1.
  [[nodiscard]] Vec2 toward_lowest(double share) const;
  void shrink();
  void end_move();

  std::array<Vertex, 3> vertices_;  ///< Between moves, the highest first.
  int last_;
  double first_size_;
  double relief_;
  Move move_ = Move::measure;
  int unmeasured_ = 1;
  Vertex reflected_;
  int moves_ = 0;
};

}  // namespace biritz::fundamental
