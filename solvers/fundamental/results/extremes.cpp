#include "solvers/fundamental/results/extremes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "engine/machine/parallel.h"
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
  const PlateQuantity* quantity;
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

/// With all but the extremes. There is a growth for each singularity.
QuantityRange range_for(const PlateQuantity& quantity, const ForceChecks& checks,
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
    range.unconverged.push_back({{goal.sign * highest.value, highest.at},
                                 goal.sign,
                                 std::max(goal.rival_reach, highest.value),
                                 goal.is_design});
  } else if (!goal.best.at.empty()) {
    const Extreme found{goal.sign * goal.best.value, goal.best.at};
    if (goal.is_design) {
      (goal.sign < 0 ? range.design->min : range.design->max) = found;
    } else {
      (goal.sign < 0 ? range.min : range.max) = found;
    }
  }
}

/// It asks for the survey's stations, and then again and again for the next step of each climb, as
/// points cost less in batches.
class Search {
 public:
  explicit Search(const FittedSolution& solution)
      : scaled_(solution.prepared().scaled), solution_(solution), checks_(force_checks(solution)) {
    const double distance = design_distance(scaled_.problem);
    std::vector<Growth> growths;
    std::vector<Curve> circles;
    for (const Singularity& place : checks_.singularities) {
      growths.emplace_back(solution, place);
      circles.push_back(
          scaled_.frame.to_scaled(Curve{Oval{{place.at[0], place.at[1]}, {distance, distance}}}));
    }
    set_goals(growths, distance);
    survey_ = survey_of(solution.prepared(), circles);
    for (const Survey::Station& station : survey_.stations) ask({station.track, station.at});
  }

  [[nodiscard]] bool is_finished() const { return readings_.empty(); }
  [[nodiscard]] ForceRequest wanted() const { return {&solution_, &checks_, points_}; }

  void take(std::span<const PlateForces> forces) {
    auto next = forces.begin();
    for (Reading& reading : readings_) {
      if (!reading.at.empty()) reading.forces = *next++;
    }
    if (climbs_.empty()) {
      for (Goal& goal : goals_) start_climbs(goal, readings_, climbs_);
    } else {
      for (std::size_t i = 0; i < climbs_.size(); ++i) {
        const double height = visit(*climbs_[i].goal, readings_[i]);
        climbs_[i].simplex.take(height);
        climbs_[i].height = std::max(climbs_[i].height, height);
      }
      std::erase_if(climbs_, is_over);
    }
    readings_.clear();
    points_.clear();
    for (const Climb& climb : climbs_) ask({climb.track, climb.simplex.trial()});
  }

  std::vector<QuantityRange> ranges() && {
    for (const Goal& goal : goals_) add_extreme(goal);
    return std::move(ranges_);
  }

 private:
  void set_goals(std::span<const Growth> growths, double distance) {
    ranges_.reserve(plate_quantities().size());  // The goals point into it.
    for (const PlateQuantity& quantity : plate_quantities()) {
      const double unit = quantity.member == &PlateForces::stress
                              ? stress_per_moment(scaled_.problem.equation.plate)
                              : 1;
      if (!quantity.belongs_to(scaled_.problem)) continue;
      QuantityRange& range = ranges_.emplace_back(range_for(quantity, checks_, growths));
      if (!range.unbounded.empty()) range.design = DesignRange{distance};
      for (const double sign : {-1, 1}) {
        if (!range.is_unbounded[sign > 0]) goals_.push_back({&quantity, sign, unit, &range, false});
        if (range.design) goals_.push_back({&quantity, sign, unit, &range, true});
      }
    }
  }

  void ask(const Place& place) {
    const Point& at = readings_.emplace_back(Reading{user_point(place)}).at;
    points_.insert(points_.end(), at.begin(), at.end());
  }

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
    if (forces.has_converged(order)) {
      goal.size = std::max(goal.size, std::abs(height));
      if (height > goal.best.value) {
        goal.best = {height, at};
        goal.allowed = goal.unit * forces.accuracy_of(order).allowed;
      }
      return height;
    }
    if (const double reach = forces.reach_of(height, order, goal.unit); reach > goal.rival_reach) {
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
  ForceChecks checks_;
  Survey survey_;
  std::vector<QuantityRange> ranges_;
  std::vector<Goal> goals_;
  std::vector<Climb> climbs_;
  std::vector<Reading> readings_;  ///< Those that it has asked for.
  std::vector<double> points_;     ///< Those of them that are on the plate.
};

}  // namespace

double design_distance(const Problem& problem) {
  const Plate& plate = problem.equation.plate;
  return plate.design_distance.value_or(
      plate.thickness.value_or(kDesignShare * problem.domain.size()));
}

std::vector<std::vector<QuantityRange>> find_ranges(std::span<const Solution* const> solutions,
                                                    int threads) {
  std::vector<std::optional<Search>> searches(solutions.size());
  run_in_parallel(searches.size(), threads,
                  [&](std::size_t i) { searches[i].emplace(as_fitted(*solutions[i])); });
  std::vector<Search*> active;
  active.reserve(searches.size());
  for (std::optional<Search>& search : searches) active.push_back(&*search);
  while (!active.empty()) {
    std::vector<ForceRequest> requests(active.size());
    std::ranges::transform(active, requests.begin(), &Search::wanted);
    const std::vector<std::vector<PlateForces>> forces = plate_forces(requests, threads);
    run_in_parallel(active.size(), threads, [&](std::size_t i) { active[i]->take(forces[i]); });
    std::erase_if(active, [](const Search* search) { return search->is_finished(); });
  }
  std::vector<std::vector<QuantityRange>> ranges;
  ranges.reserve(searches.size());
  for (std::optional<Search>& search : searches) ranges.push_back(std::move(*search).ranges());
  return ranges;
}

}  // namespace biritz::fundamental
