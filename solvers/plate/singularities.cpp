#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "solvers/least_squares/corner.h"
#include "solvers/least_squares/fitted_solution.h"
#include "solvers/plate/forces.h"

namespace biritz {
namespace lsq {
namespace {

/// Toward a corner, a change below this share of the quantity's size elsewhere is taken for none.
constexpr double kLeastGrowth = 1e-3;
/// The distances at which that is measured, as shares of the corner's radius, in equal ratios.
constexpr std::array kApproach{1e-2, 3.16228e-4, 1e-5};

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

std::vector<Singularity> singularities_of(const ScaledProblem& scaled, const Field& field) {
  const Outline outline(scaled, sort_loads(scaled));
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
      found.push_back({{at[0], at[1]}, moments, cause_of(corner, scaled, outline)});
    }
  }
  return found;
}

}  // namespace
}  // namespace lsq

std::vector<Singularity> find_singularities(const Problem& problem, const Solution& solution) {
  if (problem.dimension() == 1) return {};
  const ThreadScope scope(1);
  return lsq::singularities_of(lsq::ScaledProblem(problem),
                               dynamic_cast<const lsq::FittedSolution&>(solution).field());
}

}  // namespace biritz
