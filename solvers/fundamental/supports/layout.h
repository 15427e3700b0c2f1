#pragma once

#include <memory>
#include <vector>

#include "solvers/fundamental/basis/patch.h"
#include "solvers/fundamental/boundary/edge_law.h"

namespace biritz::fundamental {

class NormalizedProblem;

/// Scaled points that are closer than this are one.
inline constexpr double kSamePlace = 1e-9;

inline bool is_same_place(Vec2 a, Vec2 b) { return norm(a - b) < kSamePlace; }
inline bool ends_at(const Segment& line, Vec2 at) {
  return is_same_place(line.start, at) || is_same_place(line.end, at);
}

/// The law of a support, scaled: u = settlement + compliance·reaction.
struct Bearing {
  int support = 0;  ///< An index into `Plate::supports`.
  double compliance = 0;
  double settlement = 0;

  [[nodiscard]] bool is_rigid() const { return compliance == 0; }
};

Bearing bearing_of(const NormalizedProblem& scaled, int support);

/// Where the supports and the line loads of a 2-D plate lie, in scaled coordinates. Lines are cut
/// where they meet the boundary, and walls where they meet each other. What lies off the plate is
/// left out, and so is a support on something that holds the plate already.
struct SupportLayout {
  struct Pin : Bearing {
    Vec2 at;
    bool is_inside = true;
  };
  struct Column : Bearing {
    std::shared_ptr<const Patch> under_unit_force;
    Vec2 centroid;  ///< Of its part under the plate.
  };
  struct Wall : Bearing {
    Segment line;
  };
  struct Load {
    Segment line;
    Expr load;  ///< As the user gave it.
  };
  /// A stretch of an edge along which a wall or a line load runs, and so changes the condition.
  struct Stretch {
    Curve curve;
    EdgeLaw law;
    int support = -1;  ///< The wall, if any.
    /// The load per length, as a user would give it, that passes to the support and is not in
    /// `law`.
    Expr carried;
    Expr load;  ///< That of the line loads along it, whether they are carried or not.
  };

  /// Null if there is none.
  [[nodiscard]] const Pin* pin_at(Vec2 at) const;
  /// Those that end there.
  [[nodiscard]] std::vector<const Wall*> walls_at(Vec2 at) const;
  [[nodiscard]] bool has_rigid_wall_at(Vec2 at, double tolerance = kSamePlace) const;
  /// Whether a wall or a line load ends there.
  [[nodiscard]] bool has_line_end_at(Vec2 at) const;
  [[nodiscard]] bool acts_at(Vec2 at) const { return pin_at(at) != nullptr || has_line_end_at(at); }
  /// The walls and the line loads inside the plate.
  [[nodiscard]] std::vector<Curve> lines() const;
  /// The pins and the ends of the lines, each once.
  [[nodiscard]] std::vector<Vec2> points() const;

  std::vector<Pin> pins;
  std::vector<Column> columns;
  std::vector<Wall> walls;  ///< These two are those inside the plate.
  std::vector<Load> loads;
  std::vector<Stretch> stretches;
};

/// Throws InputError for supports that contradict each other, or that miss the plate.
SupportLayout lay_out_supports(const NormalizedProblem& scaled);

/// Throws InputError unless a support on `holder`, which is rigid, settles as that does.
void require_same_settlement(const NormalizedProblem& scaled, const Bearing& bearing,
                             double settlement, const std::string& holder);

}  // namespace biritz::fundamental
