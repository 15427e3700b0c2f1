#include "solvers/fundamental/results/forces.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>

#include "engine/machine/parallel.h"
#include "solvers/fields/design_moments.h"
#include "solvers/fundamental/fitted_solution.h"
#include "solvers/fundamental/results/force_law.h"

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

/// Takes a request to the jets that it needs, and those to its forces.
class ForceReader {
 public:
  explicit ForceReader(const ForceRequest& request)
      : solution_(as_fitted(*request.solution)),
        problem_(solution_.prepared().problem),
        checks_(*request.checks),
        points_(request.points),
        indices_(points_.size() / problem_.dimension()) {
    std::iota(indices_.begin(), indices_.end(), 0);
    const auto unchecked = std::ranges::stable_partition(indices_, [&](std::size_t i) {
      return is_checked(point(i), problem_.domain, checks_.depth);
    });
    checked_ = indices_.size() - unchecked.size();
    scaled_.reserve(indices_.size());
    for (const std::size_t i : indices_) scaled_.push_back(solution_.frame().to_scaled(point(i)));
  }

  [[nodiscard]] FittedSolution::Request wanted() const { return {&solution_, scaled_, checked_}; }

  [[nodiscard]] std::vector<PlateForces> forces(const FittedSolution::Estimated& found) const {
    const ForceLaw law(solution_.prepared().scaled);
    const double tolerance = problem_.domain.boundary_tolerance();
    std::span<const Corner> corners;
    if (problem_.dimension() == 2) corners = solution_.prepared().outline().corners;
    std::vector<PlateForces> all(scaled_.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      PlateForces& own = all[indices_[i]] = law(found.jets[i]);
      own.is_beside_a_corner = is_beside_a_corner(scaled_[i], corners);
      const PlateForces error = law((own.is_beside_a_corner ? kRoughError : 1) * found.errors[i]);
      own.of_moments = {error.moment(),
                        kAllowedForceError * std::max(checks_.usual_moment, own.moment())};
      own.of_shear = {error.shear(),
                      kAllowedForceError * std::max(checks_.usual_shear, own.shear())};
      apply_limits(checks_, point(indices_[i]), tolerance, own);
      own.stress = stress_per_moment(problem_.equation.plate) * own.moment();
      own.von_mises = stress_per_moment(problem_.equation.plate) * von_mises_moment(own);
    }
    return all;
  }

 private:
  [[nodiscard]] std::span<const double> point(std::size_t i) const {
    return points_.subspan(i * problem_.dimension(), problem_.dimension());
  }

  const FittedSolution& solution_;
  const Problem& problem_;
  const ForceChecks& checks_;
  std::span<const double> points_;
  std::vector<std::size_t> indices_;  ///< Those that get an error come first.
  std::size_t checked_ = 0;
  std::vector<Position> scaled_;
};

}  // namespace
}  // namespace fundamental

ForceChecks force_checks(const Solution& solution) {
  const fundamental::FittedSolution& fitted = fundamental::as_fitted(solution);
  const ThreadScope scope(1);
  if (fitted.prepared().scaled.dimension() == 1) return {};
  return fitted.checks([&] { return fundamental::checks_in_plane(fitted); });
}

bool PlateQuantity::belongs_to(const Problem& problem) const {
  const Plate& plate = problem.equation.plate;
  return (in_beams || problem.dimension() == 2) && (!is_in_plane || plate.stretches()) &&
         (member != &PlateForces::stress || plate.section_modulus);
}

std::span<const PlateQuantity> plate_quantities() {
  static constexpr auto kAll =
      std::to_array<PlateQuantity>({{"u", &PlateForces::u, 0, true},
                                    {"mx", &PlateForces::mx, 2, true},
                                    {"my", &PlateForces::my, 2, false},
                                    {"mxy", &PlateForces::mxy, 2, false},
                                    {"qx", &PlateForces::qx, 3, true},
                                    {"qy", &PlateForces::qy, 3, false},
                                    {"nx", &PlateForces::nx, 2, true, true},
                                    {"ny", &PlateForces::ny, 2, false, true},
                                    {"nxy", &PlateForces::nxy, 2, false, true},
                                    {"stress", &PlateForces::stress, 2, true}});
  return kAll;
}

double stress_per_moment(const Plate& plate) {
  return plate.section_modulus ? 1 / *plate.section_modulus : 0;
}

std::vector<std::vector<PlateForces>> plate_forces(std::span<const ForceRequest> requests,
                                                   int threads) {
  const ThreadScope scope(threads);
  const std::vector<fundamental::ForceReader> readers(requests.begin(), requests.end());
  std::vector<fundamental::FittedSolution::Request> asked(readers.size());
  std::ranges::transform(readers, asked.begin(), &fundamental::ForceReader::wanted);
  const auto found = fundamental::FittedSolution::with_errors(asked);
  std::vector<std::vector<PlateForces>> all(readers.size());
  run_in_parallel(all.size(), 0, [&](std::size_t i) { all[i] = readers[i].forces(found[i]); });
  return all;
}

std::vector<PlateForces> plate_forces(const Solution& solution, const ForceChecks& checks,
                                      std::span<const double> points, int threads) {
  const ForceRequest request{&solution, &checks, points};
  return std::move(plate_forces({&request, 1}, threads)[0]);
}

}  // namespace biritz
