#include "solvers/fundamental/poisson/resonance.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "engine/linalg/qr.h"
#include "solvers/fundamental/fit/system.h"
#include "solvers/fundamental/poisson/surface_rule.h"

namespace biritz::fundamental {
namespace {

/// With α ∂u/∂n + βu at each end, a straight line meets both where α₀β₁ + α₁β₀ + 2β₀β₁ is 0.
double distance_on_line(const Beam& beam) {
  std::array<double, 2> alpha{};
  std::array<double, 2> beta{};
  for (int side = 0; side < 2; ++side) {
    const Beam::End& end = beam.ends[side];
    alpha[side] = end.support.fixes_value ? 0 : 1;
    beta[side] = end.support.fixes_value ? 1 : end.data.stiffness;
  }
  double rate = 0;
  for (int side = 0; side < 2; ++side)
    rate += std::abs(std::min(beta[side], 0.0) * (alpha[1 - side] + 2 * beta[1 - side]));
  const double determinant = alpha[0] * beta[1] + alpha[1] * beta[0] + 2 * beta[0] * beta[1];
  return determinant == 0 ? 0 : std::abs(determinant) / rate;
}

/// The term cu of each row in which c is negative, and the greatest |c|.
std::pair<Conditions, double> negative_terms(const Conditions& conditions) {
  Conditions terms{.dimension = conditions.dimension};
  double greatest = 0;
  const Stencil& stencil = conditions.on_homogeneous;
  for (Stencil::Entry entry : stencil.entries) {
    const double factor = std::exchange(entry.weights[0], 0);
    if (factor >= 0) continue;
    terms.add(stencil.points[entry.point], terms.new_row(0), Jet{{factor}});
    greatest = std::max(greatest, -factor / norm_of(entry.weights));
  }
  return {terms, greatest};
}

/// One step of inverse iteration: the function that best meets the unloaded conditions, among those
/// whose `terms` have a product of 1 with those of the `last` one. Noise lets new modes enter.
Expansion nearest_mode(const Placement& placement, const Operator& equation,
                       const Conditions& terms, const Expansion& last) {
  const std::vector<double> pattern = terms.apply(last);
  const double size = last.empty() ? 1 : norm_of(pattern);
  std::mt19937 random(0);
  Conditions conditions = placement.fitted;
  const int row = conditions.new_row(1);
  for (const Stencil::Entry& entry : terms.on_homogeneous.entries) {
    const double noise = (random() % 2 == 0 ? 0.1 : -0.1) / std::sqrt(terms.rows());
    conditions.add(terms.on_homogeneous.points[entry.point], row,
                   (pattern[entry.row] / size + noise) * entry.weights);
  }
  Matrix side(conditions.rows(), 1);
  side(row, 0) = 1;
  const Matrix unknowns = fit_columns(columns_of(placement, equation, conditions), side, nullptr);
  return collapse(placement, equation, unknowns.column(0));
}

/// The distance to the eigenvalue of a mode, with an error that is the square of the mode's.
double rayleigh_quotient(const PreparedProblem& prepared, const Expansion& mode) {
  const std::vector<EdgeNode> nodes = surface_rule(prepared, 2, true);
  const std::vector<Jet> jets = evaluate(mode, places_of(nodes), 1);
  double energy = 0;
  double released = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const auto& [point, data, length] = nodes[i];
    const double u = jets[i][0];
    const double slope = dot(along(prepared.scaled.dimension(), {point.normal}), jets[i]);
    energy += length * u * (slope + data.stiffness * u);
    released -= length * std::min(data.stiffness, 0.0) * u * u;
  }
  return std::abs(energy) / released;
}

}  // namespace

double distance_to_eigenvalue(const PreparedProblem& prepared) {
  const NormalizedProblem& scaled = prepared.scaled;
  if (scaled.dimension() == 1) return distance_on_line(prepared.beam());
  const bool is_plane = scaled.dimension() == 2;
  const Planner planner =
      is_plane ? plan_in_plane(scaled, prepared.outline()) : plan_in_space(scaled);
  double least = INFINITY;
  Expansion mode;
  for (int level = 1; level <= (is_plane ? 8 : 3); ++level) {
    const Placement placement = planner(level);
    const auto [terms, coefficient] = negative_terms(placement.fitted);
    if (terms.rows() == 0) continue;
    mode = nearest_mode(placement, scaled.equation, terms, mode);
    const double distance = norm_of(placement.fresh.apply(mode)) /
                            norm_of(negative_terms(placement.fresh).first.apply(mode));
    // The modes that matter have about the wave number |c|.
    const bool is_settled = distance > 0.8 * least && 6 * level > coefficient;
    least = std::min(least, distance);
    if (is_settled) break;
  }
  // The rows' weights make a misfit at a corner cheap. The quotient alone may be small by chance.
  return least < kAtEigenvalue ? least : std::max(least, rayleigh_quotient(prepared, mode));
}

}  // namespace biritz::fundamental
