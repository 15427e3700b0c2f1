#pragma once

#include <vector>

#include "engine/linalg/qr.h"
#include "solvers/fundamental/basis/line_forces.h"
#include "solvers/fundamental/boundary/conditions.h"
#include "solvers/fundamental/boundary/outline.h"

namespace biritz::fundamental {

/// The weight of the row u − compliance·reaction = settlement of a pin or a column.
double bearing_weight(const Bearing& bearing);

/// The unknown forces of the supports inside a plate at one level, in the direction of the load:
/// first those of the panels of pins and walls, and then one for each column.
class ReactionBasis {
 public:
  ReactionBasis(const NormalizedProblem& scaled, const Outline& outline, int level);

  [[nodiscard]] int unknowns() const {
    return panel_unknowns_ + static_cast<int>(scaled_.layout.columns.size());
  }
  /// Adds the supports' conditions. Fresh ones are at other points than those that are fitted.
  void add_rows(Conditions& conditions, bool is_fresh) const;
  /// Those of the unknowns. They refer to this and to the conditions.
  [[nodiscard]] std::vector<ColumnBlock> columns(const Conditions& conditions) const;

  [[nodiscard]] Expansion expansion(std::span<const double> forces) const;
  /// By holder. It is empty if there are no supports.
  [[nodiscard]] std::vector<double> reactions(std::span<const double> forces) const;

 private:
  struct Placed {
    LinePanel panel;
    const Bearing* bearing;
    const SupportLayout::Wall* wall;  ///< Null for a pin.
    int first;                        ///< Unknown.
  };

  void add_wall_rows(const Placed& placed, int count, Conditions& conditions) const;
  void fill_panel(const Placed& placed, const Stencil& stencil, int first, Matrix& system) const;

  const NormalizedProblem& scaled_;
  const Outline& outline_;
  int level_;
  std::vector<Placed> panels_;
  int panel_unknowns_ = 0;
};

}  // namespace biritz::fundamental
