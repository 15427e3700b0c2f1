#include "solvers/fundamental/results/singularities.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "solvers/fundamental/basis/quadrature.h"
#include "solvers/fundamental/boundary/corner.h"

namespace biritz::fundamental {
namespace {

/// Toward a corner, a change below this share of the quantity's size elsewhere is taken for none.
constexpr double kLeastGrowth = 1e-3;
/// The distances at which that is measured, as shares of the corner's radius, in equal ratios.
constexpr std::array kApproach{1e-2, 3.16228e-4, 1e-5};
/// The least and the greatest share of a corner's radius that is given up to moments that swing. A
/// swing that begins further out than the second peaks outside the first, and so is kept.
constexpr double kLeastSwing = 0.008;
constexpr double kGreatestSwing = 0.2;

/// The curvatures for order 2, and the gradient of the Laplacian for order 3.
std::vector<double> measure(const Jet& jet, int order) {
  if (order == 2)
    return {jet.begin() + jet_index(2, {0, 0}), jet.begin() + jet_index(2, {1, 1}) + 1};
  return {dot(laplacian_operator(2, {1, 0}), jet), dot(laplacian_operator(2, {0, 1}), jet)};
}

/// Whether one of the powers, logarithms aside, makes the derivatives of this order unbounded.
bool admits_growth(int order, const std::vector<Complex>& powers) {
  return std::ranges::any_of(powers, [&](Complex power) {
    return power.real() < order && power != std::round(power.real());
  });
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

std::string cause_of(const Corner& corner, const ScaledProblem& scaled, const Outline& outline) {
  const Support& before = scaled.law_on(outline.edges[corner.before].part()).support;
  const Support& after = scaled.law_on(outline.edges[corner.after].part()).support;
  const double excess = corner.angle - std::numbers::pi;
  if (corner.force != 0) return "a point load";
  if (excess > 1e-9) return "a re-entrant corner";
  if (before != after) return "a change of support";
  return excess > -1e-9 ? "a jump in the edge data" : "a corner";
}

/// Whether one of the powers turns the moments round faster than it lets them fade.
bool admits_swings(const std::vector<Complex>& powers) {
  return std::ranges::any_of(
      powers, [](Complex power) { return power.real() - 2 < std::abs(power.imag()); });
}

/// The scaled distance from the corner at which the moment on its clamped edge turns round.
double swing_radius(const Corner& corner, const ScaledProblem& scaled, const Outline& outline,
                    const Field& field) {
  const bool is_before = scaled.law_on(outline.edges[corner.before].part()).support.fixes_slope;
  const Edge& edge = outline.edges[is_before ? corner.before : corner.after];
  const double start = is_before ? edge.arc.to : edge.arc.from;
  const auto sags_at = [&](double share) {
    const double step = (is_before ? -share : share) * corner.radius / edge.speed_at(start);
    const Position at = position_of(edge.arc.curve.point(start + step));
    return dot(laplacian_operator(2), evaluate(field, {&at, 1}, 2)[0]) < 0;
  };
  const bool sags_outside = sags_at(kGreatestSwing);
  const auto is_outside = [&](double share) { return sags_at(share) == sags_outside; };
  return corner.radius *
         (is_outside(kLeastSwing) ? kLeastSwing : bisect(kLeastSwing, kGreatestSwing, is_outside));
}

/// Bounded moments tend to those of a quadratic that meets the conditions of both edges. Returns
/// whether only 0 does. Curvature, data and springs would each bring terms of their own.
bool has_no_moments(const Corner& corner, const ScaledProblem& scaled, const Outline& outline) {
  std::vector<Position> rows;  // Of weights on u_xx, u_xy and u_yy.
  for (const int index : {corner.before, corner.after}) {
    const Arc& arc = outline.edges[index].arc;
    const EdgeLaw& law = scaled.law_on(arc.curve.part);
    if (corner.force != 0 || arc.oval() != nullptr || law.has_data || law.has_springs) return false;
    const auto [x, y] = arc.curve.normal(arc.from);
    const double nu = law.support.poisson_ratio;
    if (law.support.fixes_value) rows.push_back({y * y, -2 * x * y, x * x});
    rows.push_back(law.support.fixes_slope
                       ? Position{-x * y, x * x - y * y, x * y}
                       : Position{x * x + nu * y * y, 2 * (1 - nu) * x * y, y * y + nu * x * x});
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

}  // namespace

std::vector<Singularity> find_singularities(const ScaledProblem& scaled, const Outline& outline,
                                            const Field& field) {
  std::vector<Singularity> found;
  found.reserve(outline.inner_forces.size());
  for (const PointForce& force : outline.inner_forces) {
    found.push_back({scaled.frame.to_user(force.at, 2), true, "a point load"});
  }
  // The size of the lower derivatives counts too, as these may be 0 all over the plate.
  std::array<double, 4> usual{};
  constexpr int kSamples = 100;
  for (const Jet& jet : evaluate(field, scaled.interior_points(kSamples, 0), 3)) {
    usual[2] += (norm_of(measure(jet, 2)) + 1e-3 * std::abs(jet[0])) / kSamples;
    usual[3] += norm_of(measure(jet, 3)) / kSamples;
  }
  usual[3] += usual[2];
  CornerPowers corner_powers(scaled, outline);
  for (const Corner& corner : outline.corners) {
    std::vector<Position> points;
    points.reserve(kApproach.size());
    for (const double share : kApproach) {
      points.push_back(position_of(corner.at - share * corner.radius * corner.outward));
    }
    const std::vector<Jet> approach = evaluate(field, points, 3);
    const std::vector<Complex> powers = corner_powers.of(corner, kApproach.back() * corner.radius);
    const std::vector<Complex> hidden = hidden_powers(corner, corner_powers);
    const auto grows = [&](int order) {
      return (usual[order] > 0 && admits_growth(order, hidden)) ||
             is_unbounded(order, powers, approach, usual[order]);
    };
    const bool moments = std::ranges::count(powers, Complex(1)) > 0 || grows(2);
    if (moments || grows(3)) {
      const Arc& arc = outline.edges[corner.after].arc;
      const Position at = scaled.point_on(arc.curve.part, arc.from).user;
      const bool swings = !moments && admits_swings(powers);
      found.push_back(
          {.at = {at[0], at[1]},
           .moments = moments,
           .reason = cause_of(corner, scaled, outline),
           .moments_vanish = !moments && has_no_moments(corner, scaled, outline),
           .swing_radius =
               swings ? swing_radius(corner, scaled, outline, field) * scaled.frame.length : 0});
    }
  }
  return found;
}

}  // namespace biritz::fundamental
