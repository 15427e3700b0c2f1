#include "solvers/fundamental/results/extremes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "solvers/fundamental/results/growth.h"
#include "solvers/fundamental/results/simplex.h"
#include "solvers/fundamental/results/survey.h"

namespace biritz::fundamental {
namespace {

constexpr double kOutOfBounds = -std::numeric_limits<double>::infinity();
/// A climb is given up once this many times its relief would not take it to the lead.
constexpr double kHope = 3;
/// Peaks whose heights differ by less than this share of the quantity's size are equal.
constexpr double kTie = 1e-7;
/// Of the domain's size: the design distance of a plate that has no thickness.
constexpr double kDesignShare = 0.01;
/// A stress below this share of the greatest is as good as 0.
constexpr double kNoStress = 1e-6;

struct Quantity {
  const char* name;
  double PlateForces::* member;
  int order;  ///< Of the derivatives in it.
  bool in_beams;
};

constexpr std::array<Quantity, 7> kQuantities{{{"u", &PlateForces::u, 0, true},
                                               {"mx", &PlateForces::mx, 2, true},
                                               {"my", &PlateForces::my, 2, false},
                                               {"mxy", &PlateForces::mxy, 2, false},
                                               {"qx", &PlateForces::qx, 3, true},
                                               {"qy", &PlateForces::qy, 3, false},
                                               {"stress", &PlateForces::stress, 2, true}}};

/// As in `Survey::Station`.
struct Place {
  int track = -1;
  Vec2 at;
};

struct Reading {
  Point at;  ///< Empty for a place that is not on the plate.
  PlateForces forces;
};

/// The search for the greatest height: `sign` times a quantity.
struct Goal {
  const Quantity* quantity;
  double sign;
  double unit;  ///< The quantity that goes with a moment or a shear of 1.
  QuantityRange* range;
  bool is_design;  ///< Whether it keeps the range's distance from where that is unbounded.

  /// The highest point at which the quantity has converged, and the error that is allowed there.
  Extreme best{kOutOfBounds};
  double allowed = 0;
  /// The point, among the others, that may be the highest, and how high.
  Extreme rival;
  double rival_reach = kOutOfBounds;
  double size = 0;
};

struct Climb {
  Goal* goal;
  int track;
  Simplex simplex;
  double height;
};

class Search {
 public:
  Search(const FittedSolution& solution, const ForceChecks& checks, std::span<const Curve> circles,
         int threads)
      : scaled_(solution.prepared().scaled),
        solution_(solution),
        survey_(survey_of(solution.prepared(), circles)),
        checks_(checks),
        threads_(threads) {}

  /// The climbs of all goals go in step, as points cost less in batches.
  void reach(std::span<Goal> goals) const {
    std::vector<Place> places;
    places.reserve(survey_.stations.size());
    for (const Survey::Station& station : survey_.stations) {
      places.push_back({station.track, station.at});
    }
    std::vector<Reading> readings = read(places);
    std::vector<Climb> climbs;
    for (Goal& goal : goals) start_climbs(goal, readings, climbs);
    while (!climbs.empty()) {
      places.clear();
      for (const Climb& climb : climbs) places.push_back({climb.track, climb.simplex.trial()});
      readings = read(places);
      for (std::size_t i = 0; i < climbs.size(); ++i) {
        const double height = visit(*climbs[i].goal, readings[i]);
        climbs[i].simplex.take(height);
        climbs[i].height = std::max(climbs[i].height, height);
      }
      std::erase_if(climbs, is_over);
    }
  }

 private:
  static bool is_over(const Climb& climb) {
    const Goal& goal = *climb.goal;
    // The stress has many pits, and none goes below 0.
    const bool is_least_stress = goal.quantity->member == &PlateForces::stress && goal.sign < 0;
    if (is_least_stress && -goal.best.value < kNoStress * goal.size) return true;
    const double hope = kHope * climb.simplex.relief();
    // The leader goes on, for the sake of its place.
    const double needed = (climb.height == goal.best.value ? kTie : 1) * kTie * goal.size;
    return climb.simplex.is_finished() || climb.height + hope <= goal.best.value + needed;
  }

  [[nodiscard]] Point user_point(const Place& place) const {
    Vec2 at = place.at;
    if (place.track >= 0) {
      const auto& [curve, is_edge] = survey_.tracks[place.track];
      if (at.x < curve.from || at.x > curve.to) return {};
      if (is_edge) {
        const Position user = scaled_.point_on(curve.part, at.x).user;
        return {user[0], user[1]};
      }
      if (scaled_.dimension() == 1) return on_span(curve, at.x);
      at = curve.point(at.x);
    }
    Point user = scaled_.frame.to_user(position_of(at), 2);
    return scaled_.problem.domain.contains(user, 0) ? user : Point();
  }

  /// The shear jumps at a point load, so the ends of a span keep just inside it, past rounding.
  [[nodiscard]] Point on_span(const Curve& span, double t) const {
    const UnitFrame& frame = scaled_.frame;
    const double rounding = 1e-15 * (1 + std::abs(frame.centre[0]) / frame.length);
    const double margin = std::min(0.5, rounding / span.length());
    const double x = span.point(t).x;
    const bool is_end = std::abs(x) == 1;
    return frame.to_user({is_end ? x : span.point(std::clamp(t, margin, 1 - margin)).x}, 1);
  }

  [[nodiscard]] std::vector<Reading> read(std::span<const Place> places) const {
    std::vector<Reading> readings;
    readings.reserve(places.size());
    std::vector<double> points;
    for (const Place& place : places) {
      const Point& at = readings.emplace_back(Reading{user_point(place)}).at;
      points.insert(points.end(), at.begin(), at.end());
    }
    const std::vector<PlateForces> forces = plate_forces(solution_, checks_, points, threads_);
    auto next = forces.begin();
    for (Reading& reading : readings) {
      if (!reading.at.empty()) reading.forces = *next++;
    }
    return readings;
  }

  /// Records a reading, and returns its height. Climbs keep off what has not converged.
  static double visit(Goal& goal, const Reading& reading) {
    const auto& [at, forces] = reading;
    const int order = goal.quantity->order;
    if (at.empty() || (order == 2 && forces.moments_swing)) return kOutOfBounds;
    const double height = goal.sign * forces.*goal.quantity->member;
    const auto is_too_near = [&](const Singularity& place) {
      const Vec2 offset{reading.at[0] - place.at[0], reading.at[1] - place.at[1]};
      return norm(offset) < (1 - 1e-9) * goal.range->design->distance;
    };
    if (std::isnan(height) ||
        (goal.is_design && std::ranges::any_of(goal.range->unbounded, is_too_near)))
      return kOutOfBounds;
    const Accuracy& accuracy = order == 2 ? forces.of_moments : forces.of_shear;
    if (forces.has_converged(order)) {
      goal.size = std::max(goal.size, std::abs(height));
      if (height > goal.best.value) {
        goal.best = {height, at};
        goal.allowed = goal.unit * accuracy.allowed;
      }
      return height;
    }
    // Beside a corner a bounded quantity is continuous, so only a rise beyond the noise counts.
    const double margin = forces.is_beside_a_corner ? -1 : 1;
    if (const double reach = height + margin * goal.unit * accuracy.error;
        reach > goal.rival_reach) {
      goal.rival = {height, at};
      goal.rival_reach = reach;
    }
    return kOutOfBounds;
  }

  void start_climbs(Goal& goal, std::span<const Reading> readings,
                    std::vector<Climb>& climbs) const {
    std::vector<double> heights;
    heights.reserve(readings.size());
    for (const Reading& reading : readings) heights.push_back(visit(goal, reading));
    for (int index = 0; index < std::ssize(heights); ++index) {
      const Survey::Station& station = survey_.stations[index];
      const double height = heights[index];
      const auto is_higher = [&](int other) {
        return std::pair(heights[other], other) > std::pair(height, index);
      };
      if (height == kOutOfBounds || std::ranges::any_of(station.neighbours, is_higher)) continue;
      double relief = -1;
      for (const int other : station.neighbours) {
        if (heights[other] != kOutOfBounds) relief = std::max(relief, height - heights[other]);
      }
      const std::array steps{Vec2{station.spacing / 2, 0}, Vec2{0, station.spacing / 2}};
      const Simplex simplex(station.at, height, std::span(steps).first(station.track < 0 ? 2 : 1),
                            relief < 0 ? goal.size : relief);
      const Climb climb{&goal, station.track, simplex, height};
      if (!is_over(climb)) climbs.push_back(climb);
    }
  }

  const NormalizedProblem& scaled_;
  const Solution& solution_;
  Survey survey_;
  const ForceChecks& checks_;
  int threads_;
};

/// With all but the extremes. There is a growth for each singularity.
QuantityRange range_for(const Quantity& quantity, const ForceChecks& checks,
                        std::span<const Growth> growths) {
  QuantityRange range{quantity.name};
  for (std::size_t i = 0; i < growths.size(); ++i) {
    const Singularity& singularity = checks.singularities[i];
    const bool falls = growths[i].is_unbounded(quantity.member, quantity.order, -1);
    const bool rises = growths[i].is_unbounded(quantity.member, quantity.order, 1);
    range.is_unbounded = {range.is_unbounded[0] || falls, range.is_unbounded[1] || rises};
    if (falls || rises) range.unbounded.push_back(singularity);
    if (quantity.order == 2 && singularity.swing_radius > 0) range.left_out.push_back(singularity);
  }
  return range;
}

void add_extreme(const Goal& goal) {
  QuantityRange& range = *goal.range;
  if (goal.rival_reach > goal.best.value + goal.allowed) {
    const Extreme& highest = goal.rival.value > goal.best.value ? goal.rival : goal.best;
    range.unconverged.push_back({goal.sign * highest.value, highest.at});
  } else if (!goal.best.at.empty()) {
    const Extreme found{goal.sign * goal.best.value, goal.best.at};
    if (goal.is_design) {
      (goal.sign < 0 ? range.design->min : range.design->max) = found;
    } else {
      (goal.sign < 0 ? range.min : range.max) = found;
    }
  }
}

}  // namespace

double design_distance(const Problem& problem) {
  const Plate& plate = problem.equation.plate;
  return plate.design_distance.value_or(
      plate.thickness.value_or(kDesignShare * problem.domain.size()));
}

std::vector<QuantityRange> find_ranges(const FittedSolution& solution, const ForceChecks& checks,
                                       int threads) {
  const Problem& problem = solution.prepared().problem;
  const double distance = design_distance(problem);
  std::vector<Growth> growths;
  std::vector<Curve> circles;
  for (const Singularity& place : checks.singularities) {
    growths.emplace_back(solution, place);
    circles.push_back(
        solution.frame().to_scaled(Curve{Oval{{place.at[0], place.at[1]}, {distance, distance}}}));
  }
  std::vector<QuantityRange> ranges;
  ranges.reserve(kQuantities.size());  // The goals point into it.
  std::vector<Goal> goals;
  for (const Quantity& quantity : kQuantities) {
    const double unit =
        quantity.member == &PlateForces::stress ? stress_per_moment(problem.equation.plate) : 1;
    if (unit == 0 || (problem.dimension() == 1 && !quantity.in_beams)) continue;
    QuantityRange& range = ranges.emplace_back(range_for(quantity, checks, growths));
    if (!range.unbounded.empty()) range.design = DesignRange{distance};
    for (const double sign : {-1, 1}) {
      if (!range.is_unbounded[sign > 0]) goals.push_back({&quantity, sign, unit, &range, false});
      if (range.design) goals.push_back({&quantity, sign, unit, &range, true});
    }
  }
  Search(solution, checks, circles, threads).reach(goals);
  for (const Goal& goal : goals) add_extreme(goal);
  return ranges;
}

}  // namespace biritz::fundamental
