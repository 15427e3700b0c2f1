#pragma once

#include <array>
#include <optional>
#include <string>

#include "engine/graph/expr.h"

namespace biritz {

enum class Theory : unsigned char { kirchhoff, mindlin, von_karman };
/// As a problem file spells them.
inline constexpr std::array kTheoryNames{"kirchhoff", "mindlin", "von_karman"};

/// How an edge is held in the plate's plane. One that slides is held only along its normal.
enum class InPlane : unsigned char { free, fixed, sliding };
inline constexpr std::array kInPlaneNames{"free", "fixed", "sliding"};

/// mx = −(dx u_xx + d1 u_yy), my = −(dy u_yy + d1 u_xx) and mxy = −2 dxy u_xy. A beam has only dx.
struct Rigidities {
  Expr dx;
  Expr dy;
  Expr d1;
  Expr dxy;
};

/// How a plate or a beam resists its loads, as formulas of the coordinates.
struct PlateLaw {
  Theory theory = Theory::kirchhoff;
  Rigidities bending;
  /// The shear forces qx and qy for a unit shear strain. Only Mindlin's theory has them.
  std::array<Expr, 2> shear_rigidities;
  /// Von Kármán's theory takes the section to be solid, so that stretching has 12/h² times the
  /// rigidities of bending.
  std::optional<Expr> thickness;
  std::optional<Expr> section_modulus;
  Expr foundation;
  /// What sets it apart from a uniform, isotropic Kirchhoff plate, in words for a message.
  std::string distinction;
};

}  // namespace biritz
