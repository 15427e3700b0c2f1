#include "solvers/fundamental/results/singularities.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "solvers/fundamental/boundary/corner.h"
#include "solvers/fundamental/fitted_solution.h"
#include "solvers/fundamental/supports/joints.h"
#include "solvers/geometry/quadrature.h"

namespace biritz {
namespace fundamental {
namespace {

/// Toward a corner, a change below this share of the quantity's size elsewhere is taken for none.
constexpr double kLeastGrowth = 1e-3;
/// The distances at which that is measured, as shares of the corner's radius, in equal ratios.
constexpr std::array kApproach{1e-2, 3.16228e-4, 1e-5};
/// So close to a force little else changes the moments, and much closer rounding would.
constexpr double kNearForce = 2e-5;
/// Derivatives are smooth at a corner if a polynomial in the distance meets them to within this
/// share of their size elsewhere.
constexpr double kLeastRoughness = 1e-4;
/// The least and the greatest share of a corner's radius that is given up to moments that swing. A
/// swing that begins further out than the second peaks outside the first, and so is kept.
constexpr double kLeastSwing = 0.008;
constexpr double kGreatestSwing = 0.2;

constexpr double kRoundedPower = 1e-5;

constexpr const char* kEndOfWall = "the end of a wall";

/// Whether the powers there are unknown: only those of a rigid wall that is square to an edge are.
bool has_odd_wall(const Corner& corner, const NormalizedProblem& scaled, const Outline& outline) {
  return corner.has_wall && !(scaled.layout.has_rigid_wall_at(corner.at) &&
                              wall_end_at(scaled, outline, corner.at).is_regular);
}

/// The gradient for order 1, the curvatures for 2, and the gradient of the Laplacian for 3.
std::vector<double> measure(const Jet& jet, int order) {
  if (order == 1) return {jet[1], jet[2]};
  if (order == 2)
    return {jet.begin() + jet_index(2, {0, 0}), jet.begin() + jet_index(2, {1, 1}) + 1};
  return {dot(laplacian_operator(2, {1, 0}), jet), dot(laplacian_operator(2, {0, 1}), jet)};
}

/// At these shares of the corner's radius, along its bisector.
std::vector<Jet> approach_to(const Corner& corner, std::span<const double> shares,
                             const Expansion& expansion) {
  std::vector<Position> points;
  points.reserve(shares.size());
  for (const double share : shares) {
    points.push_back(position_of(corner.at - share * corner.radius * corner.outward));
  }
  return evaluate(expansion, points, 3);
}

/// Right beside a corner even the fit's error grows without bound. Further out that is small, and
/// Richardson's differences remove what is smooth, so only a true singularity leaves anything.
bool is_smooth(int order, const Corner& corner, const Expansion& expansion, double usual) {
  constexpr int kRemovedPowers = 5;
  std::array<double, kRemovedPowers + 4> shares{};
  for (int i = 0; i < std::ssize(shares); ++i) shares[i] = std::exp2(-1 - i);
  std::vector<Jet> rest = approach_to(corner, shares, expansion);
  for (int power = 0; power < kRemovedPowers; ++power) {
    for (std::size_t i = 1; i < rest.size(); ++i)
      rest[i - 1] = rest[i] - std::exp2(-power) * rest[i - 1];
    rest.pop_back();
  }
  return std::ranges::any_of(
      rest, [&](const Jet& jet) { return norm_of(measure(jet, order)) < kLeastRoughness * usual; });
}

/// Whether one of the powers, logarithms aside, makes the derivatives of this order unbounded.
bool admits_growth(int order, const std::vector<Complex>& powers) {
  return std::ranges::any_of(powers, [&](Complex power) {
    return power.real() < order && power != std::round(power.real());
  });
}

/// A right angle whose vertices were rounded has a power beside 2. What that adds to the shear
/// shows only within the rounding of the corner's place.
std::vector<Complex> without_rounding(std::vector<Complex> powers) {
  std::ranges::replace_if(
      powers, [](Complex power) { return std::abs(power - 2.0) < kRoundedPower; }, Complex(2));
  return powers;
}

/// Between edges that are simply supported or guided, the Laplacian solves Poisson's equation with
/// conditions of its own. In a corner that is sharp enough its gradient, the shear, is bounded: the
/// powers below 3 then belong to harmonic functions, and only the fit's error could show growth.
void drop_powers_without_shear(const Corner& corner, const NormalizedProblem& scaled,
                               const Outline& outline, std::vector<Complex>& powers) {
  const EdgeLaw& before = scaled.law_on(outline.edges[corner.before].part());
  const EdgeLaw& after = scaled.law_on(outline.edges[corner.after].part());
  const auto decouples = [](const EdgeLaw& law) {
    return law.support.fixes_value != law.support.fixes_slope && !law.has_springs;
  };
  if (!scaled.equation.bends() || corner.has_wall || !decouples(before) || !decouples(after))
    return;
  const double least_power =
      std::numbers::pi / corner.angle / (before.support == after.support ? 1 : 2);
  if (least_power <= 2) return;
  std::erase_if(powers, [](Complex power) { return admits_growth(3, {power}); });
}

/// Any spring is soft close enough to a corner. These are the powers that then appear, if that is
/// closer than the solution can show whether the load excites them.
std::vector<Complex> hidden_powers(const Corner& corner, CornerPowers& corner_powers) {
  std::vector<Complex> powers = corner_powers.of(corner, 0);
  if (powers == corner_powers.of(corner, kApproach.front() * corner.radius)) powers.clear();
  return powers;
}

/// Whether the derivatives of this order grow without bound along `approach`. The corner's powers
/// tell whether they can, and the solution whether the load excites them.
bool is_unbounded(int order, const std::vector<Complex>& powers, std::span<const Jet> approach,
                  double usual) {
  const auto change = [&](int from) {
    return distance_between(measure(approach[from], order), measure(approach[from + 1], order));
  };
  if (change(1) <= kLeastGrowth * usual) return false;
  if (admits_growth(order, powers)) return true;
  // A logarithm changes as much over each of the two stretches.
  return std::ranges::count(powers, Complex(order)) > 0 && change(1) > 0.9 * change(0);
}

Point place_of(const Corner& corner, const NormalizedProblem& scaled, const Outline& outline) {
  const Curve& curve = outline.edges[corner.after].curve;
  const Position at = scaled.point_on(curve.part, curve.from).user;
  return {at[0], at[1]};
}

std::string cause_of(const Corner& corner, const NormalizedProblem& scaled,
                     const Outline& outline) {
  const Support& before = scaled.law_on(outline.edges[corner.before].part()).support;
  const Support& after = scaled.law_on(outline.edges[corner.after].part()).support;
  const double excess = corner.angle - std::numbers::pi;
  if (scaled.layout.pin_at(corner.at) != nullptr) return "a pin";
  if (corner.has_wall) return kEndOfWall;
  if (corner.force != 0) return "a point load";
  if (excess > 1e-9) return "a re-entrant corner";
  if (before != after) return "a change of support";
  if (excess < -1e-9) return "a corner";
  return changes_curvature(outline.edges[corner.before].curve, outline.edges[corner.after].curve)
             ? "a change of curvature"
             : "a jump in the edge data";
}

/// Whether one of the powers turns the moments round faster than it lets them fade.
bool admits_swings(const std::vector<Complex>& powers) {
  return std::ranges::any_of(powers, [](Complex power) {
    return power.imag() != 0 && power.real() - 2 < std::abs(power.imag());
  });
}

/// The scaled distance from the corner at which the moment on its clamped edge, or its wall, turns
/// round.
double swing_radius(const Corner& corner, const NormalizedProblem& scaled, const Outline& outline,
                    const Expansion& expansion) {
  const bool is_before = scaled.law_on(outline.edges[corner.before].part()).support.fixes_slope;
  const Edge& edge = outline.edges[is_before ? corner.before : corner.after];
  const double start = is_before ? edge.curve.to : edge.curve.from;
  const auto sags_at = [&](double share) {
    const double step = (is_before ? -share : share) * corner.radius / edge.curve.speed(start);
    const Position at =
        position_of(corner.has_wall ? corner.at - share * corner.radius * corner.outward
                                    : edge.curve.point(start + step));
    return dot(laplacian_operator(2), evaluate(expansion, {&at, 1}, 2)[0]) < 0;
  };
  const bool sags_outside = sags_at(kGreatestSwing);
  const auto is_outside = [&](double share) { return sags_at(share) == sags_outside; };
  return corner.radius *
         (is_outside(kLeastSwing) ? kLeastSwing : bisect(kLeastSwing, kGreatestSwing, is_outside));
}

/// Bounded moments tend to those of a quadratic that meets the conditions of both edges. Returns
/// whether only 0 does. Curvature, data and springs would each bring terms of their own.
bool has_no_moments(const Corner& corner, const NormalizedProblem& scaled, const Outline& outline) {
  std::vector<std::vector<double>> rows;  // Of weights on u_xx, u_xy and u_yy.
  for (const int index : {corner.before, corner.after}) {
    const Curve& curve = outline.edges[index].curve;
    const EdgeLaw& law = scaled.law_on(curve.part);
    if (corner.force != 0 || scaled.layout.acts_at(corner.at)) return false;
    if (!curve.is_straight() || law.has_data || law.has_springs) return false;
    const BoundaryPoint point = scaled.point_on(curve.part, curve.from);
    const Position tangent{-point.normal[1], point.normal[0], 0};
    const auto add = [&](const Jet& weights) { rows.push_back(measure(weights, 2)); };
    if (law.support.fixes_value) add(along(2, {tangent, tangent}));
    add(law.support.fixes_slope ? along(2, {point.normal, tangent})
                                : law.data_at({&point, 1})[0].operators[1]);
  }
  // Three of the rows must be independent.
  for (std::size_t first = 0; rows.size() >= 3 && first < rows.size(); ++first) {
    const auto entry = [&](int row, int column) {
      return rows[(first + row) % rows.size()][column % 3];
    };
    double determinant = 0;
    for (int i = 0; i < 3; ++i) {
      determinant +=
          entry(0, i) * (entry(1, i + 1) * entry(2, i + 2) - entry(1, i + 2) * entry(2, i + 1));
    }
    if (std::abs(determinant) > 1e-3) return true;
  }
  return false;
}

/// The lowest order of the derivatives that grow without bound toward the end of a line, or 0. No
/// powers are known there, so the solution must show it, in some direction.
int order_at_line_end(Vec2 at, double radius, const NormalizedProblem& scaled,
                      const Expansion& expansion, const std::array<double, 4>& usual) {
  constexpr int kRays = 12;
  constexpr std::array kShares{1e-1, 1e-2, 1e-3};
  std::vector<Position> points;
  for (int i = 0; i < kRays; ++i) {
    const Complex turn = std::polar(radius, 2 * std::numbers::pi * (i + 0.37) / kRays);
    const Vec2 offset{turn.real(), turn.imag()};
    if (!scaled.contains(position_of(at + kShares[0] * offset))) continue;
    for (const double share : kShares) points.push_back(position_of(at + share * offset));
  }
  const std::vector<Jet> jets = evaluate(expansion, points, 3);
  for (const int order : {2, 3}) {
    std::array<double, 2> changes{};
    for (std::size_t i = 0; i < jets.size(); ++i) {
      if (i % 3 == 2) continue;
      changes[i % 3] = std::max(changes[i % 3], norm_of(measure(jets[i] - jets[i + 1], order)));
    }
    if (changes[1] > kLeastGrowth * usual[order] && changes[1] > 0.9 * changes[0]) return order;
  }
  return 0;
}

void add_support_singularities(const NormalizedProblem& scaled, const Outline& outline,
                               const Expansion& expansion, const std::array<double, 4>& usual,
                               std::vector<Singularity>& found) {
  const SupportLayout& layout = scaled.layout;
  const std::vector<Vec2> points = layout.points();
  for (const Vec2 at : points) {
    const Point place = scaled.frame.to_user(position_of(at), 2);
    const auto corner = std::ranges::find_if(
        outline.corners, [&](const Corner& c) { return is_same_place(c.at, at); });
    const bool is_inside = corner == outline.corners.end();
    if (is_inside && layout.pin_at(at) != nullptr) {
      found.push_back({place, 2, "a pin", kNearForce * scaled.frame.length});
    } else if (is_inside || has_odd_wall(*corner, scaled, outline)) {
      double radius = std::min(1.0, scaled.equation.decay_length());
      for (const Vec2 other : points)
        radius = other == at ? radius : std::min(radius, norm(other - at) / 2);
      if (!is_inside) radius = corner->radius;
      const int order = order_at_line_end(at, radius, scaled, expansion, usual);
      const std::size_t walls = layout.walls_at(at).size();
      const char* reason = walls == 0   ? "the end of a line load"
                           : walls == 1 ? kEndOfWall
                                        : "a joint of walls";
      if (order > 0) found.push_back({place, order, reason, 1e-2 * radius * scaled.frame.length});
    }
  }
}

std::vector<Singularity> singularities_in(const NormalizedProblem& scaled, const Outline& outline,
                                          const Expansion& expansion) {
  // Finite energy bounds the derivatives below this order.
  const int lowest = scaled.equation.power;
  std::vector<Singularity> found;
  found.reserve(outline.inner_forces.size());
  for (const PointForce& force : outline.inner_forces) {
    found.push_back({scaled.frame.to_user(force.at, 2), lowest, "a point load",
                     kNearForce * scaled.frame.length});
  }
  // The size of the lower derivatives counts too, as these may be 0 all over the plate.
  std::array<double, 4> usual{};
  constexpr int kSamples = 100;
  for (const Jet& jet : evaluate(expansion, scaled.interior_points(kSamples, 0), 3)) {
    usual[lowest] += (norm_of(measure(jet, lowest)) + 1e-3 * std::abs(jet[0])) / kSamples;
    usual[lowest + 1] += norm_of(measure(jet, lowest + 1)) / kSamples;
  }
  usual[lowest + 1] += usual[lowest];
  add_support_singularities(scaled, outline, expansion, usual, found);
  CornerPowers corner_powers(scaled, outline);
  for (const Corner& corner : outline.corners) {
    if (has_odd_wall(corner, scaled, outline)) continue;
    const std::vector<Jet> approach = approach_to(corner, kApproach, expansion);
    std::vector<Complex> powers =
        without_rounding(corner_powers.of(corner, kApproach.back() * corner.radius));
    drop_powers_without_shear(corner, scaled, outline, powers);
    const std::vector<Complex> hidden = hidden_powers(corner, corner_powers);
    const auto grows = [&](int order) {
      // Close to a wall's end the fit is too rough for the tests below.
      if (corner.has_wall) {
        const int shown = order_at_line_end(corner.at, corner.radius, scaled, expansion, usual);
        return shown > 0 && shown <= order && (order == 3 || admits_growth(order, powers));
      }
      return (usual[order] > 0 && admits_growth(order, hidden)) ||
             (is_unbounded(order, powers, approach, usual[order]) &&
              !is_smooth(order, corner, expansion, usual[order]));
    };
    const bool is_strong = std::ranges::count(powers, Complex(lowest - 1)) > 0 || grows(lowest);
    if (!is_strong && !grows(lowest + 1)) continue;
    Singularity& singularity = found.emplace_back(
        Singularity{place_of(corner, scaled, outline), is_strong ? lowest : lowest + 1,
                    cause_of(corner, scaled, outline),
                    10 * kApproach.back() * corner.radius * scaled.frame.length});
    if (singularity.order == 3 && admits_swings(powers)) {
      singularity.swing_radius =
          swing_radius(corner, scaled, outline, expansion) * scaled.frame.length;
    }
  }
  return found;
}

}  // namespace
}  // namespace fundamental

std::optional<std::vector<Singularity>> find_singularities(const Solution& solution) {
  const auto* fitted = dynamic_cast<const fundamental::FittedSolution*>(&solution);
  if (fitted == nullptr || fitted->prepared().scaled.dimension() != 2) return std::nullopt;
  const ThreadScope scope(1);
  return fundamental::singularities_in(fitted->prepared().scaled, fitted->prepared().outline(),
                                       fitted->expansion());
}

std::vector<Point> corners_without_moments(const Solution& solution) {
  const fundamental::PreparedProblem& prepared = fundamental::as_fitted(solution).prepared();
  const fundamental::Outline& outline = prepared.outline();
  std::vector<Point> places;
  for (const fundamental::Corner& corner : outline.corners) {
    if (fundamental::has_no_moments(corner, prepared.scaled, outline)) {
      places.push_back(fundamental::place_of(corner, prepared.scaled, outline));
    }
  }
  return places;
}

}  // namespace biritz
