#pragma once

#include <vector>

#include "solvers/geometry/vec2.h"

namespace biritz {

inline constexpr int kMaxModes = 200;

/// A force per length in a plate's own plane, or the axial force in a beam. Compression is
/// negative.
struct PrincipalForce {
  Vec2 direction;
  double force = 0;
};

/// Asks for the lowest modes of a plate or a beam, in place of its deflection under loads.
struct Analysis {
  enum class Kind : unsigned char { vibration, buckling };

  Kind kind = Kind::vibration;
  int modes = 6;
  /// For buckling, those that are not 0. The first is the greatest compression.
  std::vector<PrincipalForce> forces;

  [[nodiscard]] bool is_buckling() const { return kind == Kind::buckling; }
  /// What each mode has, in words.
  [[nodiscard]] const char* quantity() const { return is_buckling() ? "load factor" : "frequency"; }
};

}  // namespace biritz
