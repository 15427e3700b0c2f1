#include "solvers/fundamental/supports/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "engine/machine/parallel.h"
#include "solvers/fundamental/loads/area_rule.h"
#include "solvers/fundamental/setup/refusals.h"
#include "solvers/geometry/regions/crossings.h"

namespace biritz::fundamental {
namespace {

[[noreturn]] void refuse_support(const NormalizedProblem& scaled, int support,
                                 const std::string& cause) {
  refuse(scaled.problem, fmt::format("equation.supports[{}]", support), cause);
}

/// A wall or a line load between two parameters of a part.
struct AlongEdge {
  Curve curve;
  int support = -1;
  Expr load;
};

class Arranger {
 public:
  explicit Arranger(const NormalizedProblem& scaled)
      : scaled_(scaled),
        plate_(scaled.problem.equation.plate),
        tolerance_(scaled.problem.domain.boundary_tolerance() / scaled.frame.length) {
    for (const Curve& curve : scaled.curves) {
      if (!curve.is_closed()) joints_.push_back(curve.start());
    }
    for_each<Segment>([&](int, const Segment& line) { walls_.push_back(placed(line)); });
    for_each<Segment>([&](int support, const Segment& line) { add_wall(support, placed(line)); });
    for (int index = 0; index < std::ssize(plate_.line_loads); ++index) add_load(index);
    for (const Curve& curve : scaled.curves) add_stretches(curve);
    for_each<Point>([&](int support, const Point& at) { add_pin(support, at); });
    for_each<Domain>([&](int support, const Domain& region) { add_column(support, region); });
  }

  SupportLayout layout;

 private:
  template <class Place, class Action>
  void for_each(const Action& action) {
    for (int support = 0; support < std::ssize(plate_.supports); ++support) {
      stop_point();
      if (const auto* place = std::get_if<Place>(&plate_.supports[support].place))
        action(support, *place);
    }
  }

  /// Moves a point onto a vertex, an earlier point or the boundary, if it is meant to lie there.
  Vec2 snapped(Vec2 at) {
    for (const Vec2 joint : joints_) {
      if (norm(joint - at) < 2 * tolerance_) return joint;
    }
    for (const Curve& curve : scaled_.curves) {
      if (curve.distance_to(at) <= tolerance_) return joints_.emplace_back(curve.nearest_point(at));
    }
    return joints_.emplace_back(at);
  }

  Curve placed(const Segment& line) {
    const Curve curve = scaled_.frame.to_scaled(Curve{line});
    return {Segment{snapped(curve.start()), snapped(curve.end())}};
  }

  /// The pieces between the boundary and `others`. Those along an edge have it as their part, and
  /// those inside have −1.
  std::vector<Curve> pieces_of(const Curve& line, std::vector<Curve> others) {
    others.insert(others.end(), scaled_.curves.begin(), scaled_.curves.end());
    std::vector<double> cuts{0, 1};
    for (const Curve& other : others) {
      for (const Vec2 at : common_points(line, other)) cuts.push_back(line.nearest(at));
      for (const Vec2 at : {other.start(), other.end()}) {
        if (!other.is_closed() && line.distance_to(at) <= tolerance_)
          cuts.push_back(line.nearest(at));
      }
    }
    std::ranges::sort(cuts);
    std::vector<Curve> pieces;
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      const Curve piece{Segment{snapped(line.point(cuts[i - 1])), snapped(line.point(cuts[i]))},
                        -1};
      if (piece.start() == piece.end()) continue;
      const auto edge = std::ranges::find_if(
          scaled_.curves, [&](const Curve& curve) { return runs_along(piece, curve); });
      if (edge != scaled_.curves.end()) {
        const auto [from, to] =
            std::minmax({edge->nearest(piece.start()), edge->nearest(piece.end())});
        pieces.push_back(edge->piece(from, to));
      } else if (scaled_.contains(position_of(piece.point(0.5)))) {
        pieces.push_back(piece);
      }
    }
    return pieces;
  }

  [[nodiscard]] bool runs_along(const Curve& piece, const Curve& other) const {
    return other.is_straight() && other.distance_to(piece.start()) <= 2 * tolerance_ &&
           other.distance_to(piece.end()) <= 2 * tolerance_;
  }

  void require_apart(int support, const Curve& piece, int other, const Curve& other_piece) const {
    if (other < 0 || !runs_along(piece, other_piece)) return;
    refuse_support(scaled_, support,
                   fmt::format("this wall overlaps \"{}\"", plate_.supports[other].name));
  }

  void add_wall(int support, const Curve& line) {
    const std::vector<Curve> pieces = pieces_of(line, walls_);
    if (pieces.empty()) refuse_support(scaled_, support, "this wall lies outside the plate");
    const Bearing bearing = bearing_of(scaled_, support);
    for (const Curve& piece : pieces) {
      for (const SupportLayout::Wall& other : layout.walls)
        require_apart(support, piece, other.support, {other.line});
      for (const AlongEdge& other : along_edges_)
        require_apart(support, piece, other.support, other.curve);
      for (const Vec2 end : {piece.start(), piece.end()}) {
        if (bearing.is_rigid()) is_held_already(bearing, end);
      }
      if (piece.part >= 0) {
        along_edges_.push_back({piece, support});
      } else {
        layout.walls.push_back({bearing, {piece.start(), piece.end()}});
      }
    }
  }

  void add_load(int index) {
    const auto& [line, load] = plate_.line_loads[index];
    const std::vector<Curve> pieces = pieces_of(placed(line), {});
    if (pieces.empty()) {
      refuse(scaled_.problem, fmt::format("{}.line_loads[{}]", plate_.loads_key, index),
             "this line lies outside the plate, so its load would act on nothing");
    }
    for (const Curve& piece : pieces) {
      if (piece.part >= 0) {
        along_edges_.push_back({piece, -1, load});
      } else {
        layout.loads.push_back({{piece.start(), piece.end()}, load});
      }
    }
  }

  void add_stretches(const Curve& edge) {
    std::vector<AlongEdge> lines = along_edges_;
    std::erase_if(lines, [&](const AlongEdge& line) { return line.curve.part != edge.part; });
    std::vector<double> ends;
    for (const AlongEdge& line : lines) ends.insert(ends.end(), {line.curve.from, line.curve.to});
    std::ranges::sort(ends);
    for (std::size_t i = 1; i < ends.size(); ++i) {
      AlongEdge all{edge.piece(ends[i - 1], ends[i])};
      const double middle = (ends[i - 1] + ends[i]) / 2;
      for (const AlongEdge& line : lines) {
        if (middle < line.curve.from || middle > line.curve.to) continue;
        all.support = std::max(all.support, line.support);
        all.load = all.load + line.load;
      }
      if (all.curve.length() > kSamePlace && (all.support >= 0 || !all.load.is_zero()))
        add_stretch(all);
    }
  }

  void add_stretch(AlongEdge all) {
    BoundaryCondition condition = scaled_.problem.condition_on(all.curve.part);
    const auto shear =
        std::ranges::find(condition.equations, Trace::shear, &BoundaryEquation::trace);
    Expr carried;
    if (shear == condition.equations.end()) {
      if (all.support >= 0)
        is_held_already(bearing_of(scaled_, all.support), all.curve.point(all.curve.from));
      all.support = -1;
      carried = all.load;
    } else if (all.support < 0) {
      shear->datum = shear->datum + all.load;
    } else if (const PlateSupport& wall = plate_.supports[all.support]; wall.stiffness) {
      carried = -*wall.stiffness * wall.settlement;
      shear->datum = shear->datum + all.load - carried;
      shear->spring = shear->spring + *wall.stiffness;
    } else {
      carried = shear->datum + all.load;
      *shear = {.trace = Trace::value, .datum = wall.settlement};
    }
    layout.stretches.push_back({all.curve,
                                EdgeLaw(condition, plate_, scaled_.equation, scaled_.frame.length),
                                all.support, carried, all.load});
  }

  /// Whether an edge or a wall holds the point. The bearing must then agree with it.
  bool is_held_already(const Bearing& bearing, Vec2 at) const {
    bool is_held = false;
    const auto agree = [&](double settlement, const std::string& holder) {
      require_same_settlement(scaled_, bearing, settlement, holder);
      is_held = true;
    };
    for (const Curve& curve : scaled_.curves) {
      const EdgeLaw& law = scaled_.law_on(curve.part);
      if (!law.support.fixes_value || curve.distance_to(at) > tolerance_) continue;
      const BoundaryPoint point = scaled_.point_on(curve.part, curve.nearest(at));
      agree(law.data_at({&point, 1})[0].value, scaled_.problem.domain.parts()[curve.part].name);
    }
    const auto check_wall = [&](int support, const Curve& line) {
      if (support < 0 || line.distance_to(at) > tolerance_) return;
      const PlateSupport& wall = plate_.supports[support];
      if (!wall.stiffness) agree(wall.settlement, wall.name);
    };
    for (const SupportLayout::Wall& wall : layout.walls) check_wall(wall.support, {wall.line});
    for (const AlongEdge& line : along_edges_) check_wall(line.support, line.curve);
    return is_held;
  }

  void add_pin(int support, const Point& point) {
    const Bearing bearing = bearing_of(scaled_, support);
    const Vec2 at = snapped(in_plane(scaled_.frame.to_scaled(point)));
    if (is_held_already(bearing, at)) return;
    const auto passes = [&](const Curve& curve) { return curve.distance_to(at) < kSamePlace; };
    layout.pins.push_back({bearing, at, std::ranges::none_of(scaled_.curves, passes)});
  }

  void add_column(int support, const Domain& region) {
    const std::vector<Curve> rim = scaled_.frame.rim_of(region);
    const CellSamples rule = overlap_rule(rim, scaled_.curves, 24);
    double area = 0;
    Vec2 moment;
    for (std::size_t i = 0; i < rule.points.size(); ++i) {
      area += rule.weights[i];
      moment = moment + rule.weights[i] * in_plane(rule.points[i]);
    }
    if (!(area > tolerance_ * tolerance_)) {
      refuse_support(scaled_, support, "this region has next to no area under the plate");
    }
    PlanePolynomial load{1 / area * moment, region.size() / scaled_.frame.length / 2, Matrix(1, 1)};
    load.coefficients(0, 0) = 1 / area;
    layout.columns.push_back({bearing_of(scaled_, support),
                              std::make_shared<Patch>(scaled_.equation, rim, load), load.centre});
  }

  const NormalizedProblem& scaled_;
  const Plate& plate_;
  double tolerance_;
  std::vector<Vec2> joints_;
  std::vector<Curve> walls_;  ///< Uncut.
  std::vector<AlongEdge> along_edges_;
};

}  // namespace

Bearing bearing_of(const NormalizedProblem& scaled, int support) {
  const PlateSupport& given = scaled.problem.equation.plate.supports[support];
  const double length = std::holds_alternative<Segment>(given.place) ? scaled.frame.length : 1;
  return {support, given.stiffness ? scaled.unit_force() / (*given.stiffness * length) : 0,
          given.settlement};
}

void require_same_settlement(const NormalizedProblem& scaled, const Bearing& bearing,
                             double settlement, const std::string& holder) {
  if (std::abs(bearing.settlement - settlement) <=
      1e-9 * std::abs(settlement) + 1e-15 * scaled.frame.length)
    return;
  refuse_support(scaled, bearing.support,
                 fmt::format("this support has u = {:g}, but it touches \"{}\", which holds the "
                             "plate at u = {:g}. Give them the same u, or move them apart",
                             bearing.settlement, holder, settlement));
}

const SupportLayout::Pin* SupportLayout::pin_at(Vec2 at) const {
  const auto pin =
      std::ranges::find_if(pins, [&](const Pin& p) { return is_same_place(p.at, at); });
  return pin == pins.end() ? nullptr : &*pin;
}

std::vector<const SupportLayout::Wall*> SupportLayout::walls_at(Vec2 at) const {
  std::vector<const Wall*> found;
  for (const Wall& wall : walls) {
    if (ends_at(wall.line, at)) found.push_back(&wall);
  }
  return found;
}

bool SupportLayout::has_rigid_wall_at(Vec2 at, double tolerance) const {
  return std::ranges::any_of(walls, [&](const Wall& wall) {
    return wall.is_rigid() && Curve{wall.line}.distance_to(at) <= tolerance;
  });
}

bool SupportLayout::has_line_end_at(Vec2 at) const {
  return std::ranges::any_of(
      lines(), [&](const Curve& line) { return ends_at({line.start(), line.end()}, at); });
}

std::vector<Curve> SupportLayout::lines() const {
  std::vector<Curve> found;
  found.reserve(walls.size() + loads.size());
  for (const Wall& wall : walls) found.push_back({wall.line});
  for (const Load& load : loads) found.push_back({load.line});
  return found;
}

std::vector<Vec2> SupportLayout::points() const {
  std::vector<Vec2> found;
  const auto add = [&](std::initializer_list<Vec2> places) {
    for (const Vec2 at : places) {
      if (std::ranges::none_of(found, [&](Vec2 other) { return is_same_place(at, other); }))
        found.push_back(at);
    }
  };
  for (const Pin& pin : pins) add({pin.at});
  for (const Curve& line : lines()) add({line.start(), line.end()});
  return found;
}

SupportLayout lay_out_supports(const NormalizedProblem& scaled) {
  return std::move(Arranger(scaled).layout);
}

}  // namespace biritz::fundamental
