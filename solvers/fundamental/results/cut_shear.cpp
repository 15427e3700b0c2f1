#include "solvers/fundamental/results/cut_shear.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "solvers/fundamental/results/force_law.h"
#include "solvers/geometry/regions/crossings.h"

// The shear may have no integral toward a singular point. So the path goes round it on a small half
// circle. By equilibrium that changes the total only by the load on the half disc, which is then
// removed by extrapolating to a radius of 0.
namespace biritz::fundamental {
namespace {

/// The smallest half circle, as a share of the distance to the next feature. Further in, the fit
/// meets the conditions of the edges less well.
constexpr double kDetourShare = 0.01;

struct Detour {
  double at;  ///< The line's parameter.
  double radius;
};

class ShearSum {
 public:
  ShearSum(const Curve& line, const FittedSolution& solution, const PathRule& rule)
      : line_(line),
        solution_(solution),
        scaled_(solution.prepared().scaled),
        rule_(rule),
        tolerance_(cut_tolerance(scaled_)) {}

  [[nodiscard]] std::optional<CutTotal> total(std::span<const Singularity> singularities) const {
    std::vector<Detour> detours;
    for (const Singularity& place : singularities) {
      const Vec2 at = scaled_place(place, scaled_);
      const Detour detour{line_.nearest(at), kDetourShare * clearance_of(at, singularities)};
      if (is_passable(detour)) {
        detours.push_back(detour);
      } else if (place.order == 2 || nearest_edge(at).distance_to(at) <= tolerance_) {
        return std::nullopt;
      }
    }
    std::ranges::sort(detours, {}, &Detour::at);
    const CutTotal near = across(path_with(detours, 1));
    if (detours.empty()) return near;
    const CutTotal middle = across(path_with(detours, 2));
    const CutTotal far = across(path_with(detours, 4));
    // Line loads add a term in the radius, and loads per area one in its square.
    return CutTotal{(8 * near.value - 6 * middle.value + far.value) / 3,
                    (8 * near.error - 6 * middle.error + far.error) / 3};
  }

 private:
  [[nodiscard]] const Curve& nearest_edge(Vec2 at) const {
    return *std::ranges::min_element(scaled_.curves, {},
                                     [&](const Curve& curve) { return curve.distance_to(at); });
  }

  /// The distance to the nearest thing that does not touch the point.
  [[nodiscard]] double clearance_of(Vec2 at, std::span<const Singularity> singularities) const {
    double clearance = std::min(1.0, scaled_.equation.decay_length());
    const auto note = [&](double distance) {
      if (distance > 2 * tolerance_) clearance = std::min(clearance, distance);
    };
    for (const auto& curves : {scaled_.curves, rule_.jumps(), std::vector{line_}}) {
      for (const Curve& curve : curves) {
        note(curve.distance_to(at));
        note(norm(curve.start() - at));
        note(norm(curve.end() - at));
      }
    }
    const Outline& outline = solution_.prepared().outline();
    for (const Corner& corner : outline.corners) note(norm(corner.at - at));
    for (const PointForce& force : outline.inner_forces) note(norm(in_plane(force.at) - at));
    for (const SupportLayout::Pin& pin : scaled_.layout.pins) note(norm(pin.at - at));
    for (const Singularity& place : singularities) note(norm(scaled_place(place, scaled_) - at));
    return clearance;
  }

  [[nodiscard]] Curve half_circle(double at, double radius) const {
    const double step = radius / line_.length();
    return side_between(line_.point(at - step), line_.point(at + step), std::numbers::pi);
  }

  /// Whether the half disc has no reaction on it, and the cut does not stop at its centre.
  [[nodiscard]] bool is_passable(const Detour& detour) const {
    if (detour.radius < 2 * kClearStep * tolerance_) return false;
    const Curve arc = half_circle(detour.at, detour.radius);
    const auto is_off_line = [&](Vec2 at) { return line_.distance_to(at) > 2 * tolerance_; };
    for (const Vec2 at : {arc.start(), arc.end()}) {
      if (is_off_line(at) && scaled_.contains(position_of(at), tolerance_)) return false;
    }
    for (const SupportLayout::Wall& wall : scaled_.layout.walls) {
      if (std::ranges::any_of(common_points(arc, {wall.line}), is_off_line)) return false;
    }
    for (const Curve& edge : scaled_.curves) {
      for (const Vec2 at : common_points(arc, edge)) {
        const EdgeLaw& law = scaled_.law_on(scaled_.part_at(edge.part, edge.nearest(at)));
        if (is_off_line(at) && (law.support.fixes_value || law.has_springs)) return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::vector<Curve> path_with(std::span<const Detour> detours, double factor) const {
    std::vector<Curve> path;
    const auto add = [&](const Curve& curve) {
      if (curve.from >= curve.to) return;
      std::ranges::copy(pieces_with_plate_on_right(curve, scaled_), std::back_inserter(path));
    };
    double from = 0;
    for (const auto& [at, radius] : detours) {
      const double step = factor * radius / line_.length();
      add(line_.piece(from, at - step));
      add(half_circle(at, factor * radius));
      from = at + step;
    }
    add(line_.piece(from, 1));
    return path;
  }

  [[nodiscard]] CutTotal across(std::span<const Curve> path) const {
    struct Addend {
      double weight;
      Vec2 normal;
      double (*of)(const PlateForces& forces, Vec2 n);
    };
    std::vector<Addend> addends;
    std::vector<Position> points;
    for (const Curve& piece : path) {
      for (const auto& [t, weight] : rule_.nodes_on(piece)) {
        addends.push_back(
            {scaled_.frame.length * piece.speed(t) * weight, piece.normal(t), shear_on});
        points.push_back(rule_.point_at(piece, t));
      }
      // The twisting moment along an edge amounts to a force where a path ends on it.
      for (const auto& [t, sign] : {std::pair(piece.from, -1.0), std::pair(piece.to, 1.0)}) {
        const Vec2 at = piece.point(t);
        const Curve& edge = nearest_edge(at + kClearStep * tolerance_ * piece.normal(t));
        if (edge.distance_to(at) > tolerance_) continue;
        addends.push_back({sign, edge.normal(edge.nearest(at)), twist_on});
        points.push_back(position_of(at));
      }
    }
    const FittedSolution::Request request{&solution_, points, points.size()};
    const auto [jets, errors] = FittedSolution::with_errors({&request, 1})[0];
    const ForceLaw law(scaled_);
    CutTotal sum;
    for (std::size_t i = 0; i < addends.size(); ++i) {
      const auto& [weight, normal, of] = addends[i];
      sum.value += weight * of(law(jets[i]), normal);
      sum.error += weight * of(law(errors[i]), normal);
    }
    return sum;
  }

  Curve line_;
  const FittedSolution& solution_;
  const NormalizedProblem& scaled_;
  const PathRule& rule_;
  double tolerance_;
};

}  // namespace

std::optional<CutTotal> shear_across(const Curve& line, std::span<const Singularity> singularities,
                                     const FittedSolution& solution, const PathRule& rule) {
  const NormalizedProblem& scaled = solution.prepared().scaled;
  const bool is_on_right = !pieces_with_plate_on_right(line, scaled).empty();
  std::optional<CutTotal> total =
      ShearSum(is_on_right ? line : line.reversed(), solution, rule).total(singularities);
  if (total && !is_on_right) total->value = -total->value;
  return total;
}

}  // namespace biritz::fundamental
