#include "solvers/fundamental/results/forces.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "solvers/fundamental/fitted_solution.h"

namespace biritz {
namespace fundamental {
namespace {

/// A plate that only sinks has moments of mere rounding. They count against this share of those
/// that would bend it as far.
constexpr double kShareOfDeflection = 1e-6;

/// If the edges have converged, this share of the solution's reach from them is checked.
constexpr double kCheckedDepth = 0.05;

/// Within `kRoughShare` of a corner the error may be this many times its estimate.
constexpr double kRoughError = 10;

/// The forces, in the user's units, that go with a scaled jet.
class ForceLaw {
 public:
  explicit ForceLaw(const NormalizedProblem& scaled) {
    const PlateOperators& operators = *scaled.plate_operators;
    const double length = scaled.frame.length;
    const double factor = scaled.problem.equation.plate.rigidity / (length * length);
    const BoundaryPoint x{.normal = {1, 0, 0}};
    const BoundaryPoint y{.normal = {0, 1, 0}};
    mx_ = factor * operators.moment.at(x);
    qx_ = -factor / length * laplacian_operator(scaled.dimension(), x.normal);
    if (scaled.dimension() == 1) return;
    my_ = factor * operators.moment.at(y);
    mxy_ = -factor * operators.twist.at(x);
    qy_ = -factor / length * laplacian_operator(2, y.normal);
    vx_ = factor / length * operators.shear.at(x);
    vy_ = factor / length * operators.shear.at(y);
  }

  [[nodiscard]] PlateForces operator()(const Jet& jet) const {
    return {jet[0],        dot(mx_, jet), dot(my_, jet), dot(mxy_, jet),
            dot(qx_, jet), dot(qy_, jet), dot(vx_, jet), dot(vy_, jet)};
  }

 private:
  Jet mx_{};
  Jet my_{};
  Jet mxy_{};
  Jet qx_{};
  Jet qy_{};
  Jet vx_{};
  Jet vy_{};
};

void apply_limits(const ForceChecks& checks, std::span<const double> point, double tolerance,
                  PlateForces& forces) {
  const auto distance_to = [&](const Point& at) {
    return norm({point[0] - at[0], point[1] - at[1]});
  };
  std::optional<double> moments;
  for (const Point& corner : checks.corners_without_moments) {
    if (distance_to(corner) <= tolerance) moments = 0;
  }
  for (const Singularity& singularity : checks.singularities) {
    const double distance = distance_to(singularity.at);
    forces.moments_swing = forces.moments_swing || distance < singularity.swing_radius;
    if (distance > tolerance) continue;
    forces.qx = forces.qy = forces.vx = forces.vy = NAN;
    forces.of_shear.error = 0;
    if (singularity.order == 2) moments = NAN;
  }
  if (!moments) return;
  forces.mx = forces.my = forces.mxy = *moments;
  forces.of_moments.error = 0;
  forces.moments_swing = false;
}

/// Random points, and some near each load: on a foundation the plate is flat everywhere else.
std::vector<Position> usual_points(const PreparedProblem& prepared, double reach) {
  const NormalizedProblem& scaled = prepared.scaled;
  const Loads& loads = prepared.loads();
  std::vector<Vec2> places;
  places.reserve(scaled.point_forces.size());
  for (const PointForce& force : scaled.point_forces) places.push_back(in_plane(force.at));
  for (const Vec2 at : scaled.layout.points()) places.push_back(at);
  for (const auto& patch : patches_of(scaled, loads)) places.push_back(patch->load().centre);
  for (const Edge& edge : prepared.outline().edges) places.push_back(edge.curve.start());
  if (!loads.cells.empty()) places.push_back(in_plane(loads.cells.back().centre()));
  std::vector<Position> points = scaled.interior_points(100, 0);
  for (const Vec2 place : places) {
    for (const Vec2 direction : {Vec2{0.6, 0.8}, {-0.8, 0.6}, {-0.6, -0.8}, {0.8, -0.6}}) {
      const Position point = position_of(place + 0.2 * reach * direction);
      if (scaled.contains(point)) points.push_back(point);
    }
  }
  return points;
}

bool edges_have_converged(const FittedSolution& solution, const ForceChecks& checks) {
  std::vector<double> points;
  for (const Position& at : solution.prepared().outline().edge_points()) {
    for (const double x : solution.frame().to_user(at, 2)) points.push_back(x);
  }
  return std::ranges::all_of(plate_forces(solution, checks, points, 1),
                             [](const PlateForces& forces) {
                               return forces.of_moments.is_met() && forces.of_shear.is_met();
                             });
}

bool is_checked(std::span<const double> point, const Domain& domain, double depth) {
  const auto is_close = [&](const Curve& curve) {
    return is_near(curve, {point[0], point[1]}, depth);
  };
  return std::isinf(depth) || std::ranges::any_of(domain.outline() | std::views::join, is_close);
}

bool is_beside_a_corner(const Position& point, std::span<const Corner> corners) {
  return std::ranges::any_of(corners, [&](const Corner& corner) {
    return norm(corner.at - in_plane(point)) < kRoughShare * corner.radius;
  });
}

ForceChecks checks_in_plane(const FittedSolution& solution) {
  const NormalizedProblem& scaled = solution.prepared().scaled;
  const double reach = std::min(1.0, scaled.equation.decay_length());
  const double user_reach = reach * scaled.frame.length;
  const double per_deflection = scaled.problem.equation.plate.rigidity / (user_reach * user_reach);
  const ForceLaw law(scaled);
  const std::vector<Jet> jets =
      evaluate(solution.expansion(), usual_points(solution.prepared(), reach), 3);
  double moment = 0;
  double shear = 0;
  for (const Jet& jet : jets) {
    const PlateForces forces = law(jet);
    moment += forces.moment() + kShareOfDeflection * per_deflection * std::abs(forces.u);
    shear += forces.shear();
  }
  // Under pure bending there is no shear at all.
  shear = std::max(shear, moment / user_reach);
  const auto count = static_cast<double>(jets.size());
  ForceChecks checks{*find_singularities(solution), corners_without_moments(solution),
                     moment / count, shear / count};
  // The estimate costs nearly as much as the value, which tells only on a foundation.
  if (scaled.equation.has_foundation() && solution.errs_from_the_boundary() &&
      edges_have_converged(solution, checks)) {
    checks.depth = kCheckedDepth * user_reach;
  }
  return checks;
}

}  // namespace
}  // namespace fundamental

ForceChecks force_checks(const Solution& solution) {
  const fundamental::FittedSolution& fitted = fundamental::as_fitted(solution);
  const ThreadScope scope(1);
  return fitted.prepared().scaled.dimension() == 1 ? ForceChecks{}
                                                   : fundamental::checks_in_plane(fitted);
}

double stress_per_moment(const Plate& plate) {
  return plate.section_modulus ? 1 / *plate.section_modulus : 0;
}

std::vector<PlateForces> plate_forces(const Solution& solution, const ForceChecks& checks,
                                      std::span<const double> points, int threads) {
  const ThreadScope scope(threads);
  const fundamental::FittedSolution& fitted = fundamental::as_fitted(solution);
  const Problem& problem = fitted.prepared().problem;
  const std::size_t dimension = problem.dimension();
  const auto point = [&](std::size_t i) { return points.subspan(i * dimension, dimension); };
  std::vector<std::size_t> indices(points.size() / dimension);
  std::iota(indices.begin(), indices.end(), 0);
  const auto unchecked = std::ranges::stable_partition(indices, [&](std::size_t i) {
    return fundamental::is_checked(point(i), problem.domain, checks.depth);
  });
  std::vector<fundamental::Position> scaled;
  scaled.reserve(indices.size());
  for (const std::size_t i : indices) scaled.push_back(fitted.frame().to_scaled(point(i)));
  const auto [jets, errors] = fitted.with_errors(scaled, indices.size() - unchecked.size());

  const fundamental::ForceLaw law(fitted.prepared().scaled);
  const double tolerance = problem.domain.boundary_tolerance();
  std::span<const fundamental::Corner> corners;
  if (dimension == 2) corners = fitted.prepared().outline().corners;
  std::vector<PlateForces> all(scaled.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    PlateForces& forces = all[indices[i]] = law(jets[i]);
    forces.is_beside_a_corner = fundamental::is_beside_a_corner(scaled[i], corners);
    const PlateForces error =
        law((forces.is_beside_a_corner ? fundamental::kRoughError : 1) * errors[i]);
    forces.of_moments = {error.moment(), fundamental::kAllowedForceError *
                                             std::max(checks.usual_moment, forces.moment())};
    forces.of_shear = {error.shear(), fundamental::kAllowedForceError *
                                          std::max(checks.usual_shear, forces.shear())};
    fundamental::apply_limits(checks, point(indices[i]), tolerance, forces);
    forces.stress = stress_per_moment(problem.equation.plate) * forces.moment();
  }
  return all;
}

}  // namespace biritz
