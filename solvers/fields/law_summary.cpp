#include "solvers/fields/law_summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "engine/graph/calculus.h"
#include "engine/graph/symbols.h"
#include "solvers/fields/law_forces.h"
#include "solvers/fundamental/results/theory_limits.h"
#include "solvers/geometry/cubature.h"
#include "solvers/geometry/quadrature.h"
#include "solvers/problem/plates/corners.h"
#include "solvers/problem/plates/formulas.h"
#include "solvers/problem/plates/resultants.h"

namespace biritz {
namespace {

/// The peaks of each quantity that are climbed, and how far apart they are in the plate's sizes.
constexpr int kPeaks = 3;
constexpr double kBetweenPeaks = 0.15;
constexpr int kZooms = 10;

/// A search for the greatest `sign` times a quantity.
struct Ascent {
  const PlateQuantity* quantity;
  double sign;
  bool takes_rough_values;
  Extreme best;

  [[nodiscard]] double height_of(const PlateForces& forces) const {
    if (!takes_rough_values && !forces.has_converged(quantity->order)) return -INFINITY;
    return sign * forces.*quantity->member;
  }
};

Point nearest_in(const Domain& domain, Point point) {
  if (domain.contains(point)) return point;
  if (domain.dimension() == 1) {
    return {std::clamp(point[0], domain.bounds().min[0], domain.bounds().max[0])};
  }
  const Vec2 target{point[0], point[1]};
  const Curve edge =
      std::ranges::min(domain.outline() | std::views::join, {},
                       [&](const Curve& curve) { return curve.distance_to(target); });
  return {edge.nearest_point(target).x, edge.nearest_point(target).y};
}

class LawSummary {
 public:
  LawSummary(const Problem& problem, const Solution& solution, int threads)
      : problem_(problem),
        domain_(problem.domain),
        plate_(problem.equation.plate),
        solution_(solution),
        threads_(threads),
        forces_(problem),
        corners_(rough_corners(problem)) {}

  PlateSummary make() && {
    add_ranges();
    add_loads_and_pins();
    add_edges();
    balance_singular_corners();
    if (plate_.foundation > 0) {
      carry("foundation", domain_.volume() * integral(plate_.law->foundation * forces_.u,
                                                      rule_for(plate_.law->foundation, domain_)));
    }
    return std::move(summary_);
  }

 private:
  [[nodiscard]] Point row(const std::vector<double>& points, std::size_t index) const {
    const auto point = std::span(points).subspan(index * domain_.dimension(), domain_.dimension());
    return {point.begin(), point.end()};
  }

  /// One that spoils the forces all over the plate.
  [[nodiscard]] bool has_sharp_corner() const {
    return std::ranges::any_of(
        corners_, [](const RoughCorner& corner) { return corner.order == 2 && !corner.is_mild; });
  }

  [[nodiscard]] std::vector<Singularity> left_out_of(const PlateQuantity& quantity) const {
    std::vector<Singularity> places;
    for (const RoughCorner& corner : corners_) {
      if (corner.order > quantity.order) continue;
      places.push_back({.at = corner.junction.at,
                        .order = corner.order,
                        .reason = "a corner that the networks cannot resolve",
                        .swing_radius = kRoughReach * domain_.size()});
    }
    return places;
  }

  /// Those of one quantity and sign are next to each other.
  [[nodiscard]] std::vector<Ascent> start_ascents() const {
    const std::vector<double> points = survey_points(problem_);
    const std::vector<PlateForces> survey = law_forces(problem_, solution_, points, threads_);
    std::vector<Ascent> ascents;
    for (const PlateQuantity& quantity : plate_quantities()) {
      if (!quantity.belongs_to(problem_)) continue;
      for (const double sign : {-1, 1}) {
        std::vector<std::size_t> left(survey.size());
        std::iota(left.begin(), left.end(), 0);
        const bool is_lost = std::ranges::none_of(survey, [&](const PlateForces& forces) {
          return forces.has_converged(quantity.order);
        });
        Ascent ascent{&quantity, sign, quantity.order >= 2 && (is_lost || has_sharp_corner())};
        for (int peak = 0; peak < kPeaks; ++peak) {
          const std::size_t top = std::ranges::max(
              left, {}, [&](std::size_t i) { return ascent.height_of(survey[i]); });
          ascent.best = {ascent.height_of(survey[top]), row(points, top)};
          ascents.push_back(ascent);
          const Shape around = Ball{ascent.best.at, kBetweenPeaks * domain_.size()};
          std::erase_if(left,
                        [&](std::size_t i) { return signed_distance(around, row(points, i)) < 0; });
        }
      }
    }
    return ascents;
  }

  /// Moves each to the highest point of a grid around it. One evaluation serves them all.
  void zoom(std::vector<Ascent>& ascents, double spacing) const {
    const int count = domain_.dimension() == 1 ? 5 : 25;
    std::vector<double> points;
    for (const Ascent& ascent : ascents) {
      for (int node = 0; node < count; ++node) {
        Point at = ascent.best.at;
        const std::array steps{node % 5 - 2, node / 5 - 2};
        for (std::size_t axis = 0; axis < at.size(); ++axis) at[axis] += spacing * steps[axis];
        std::ranges::copy(nearest_in(domain_, at), std::back_inserter(points));
      }
    }
    const std::vector<PlateForces> found = law_forces(problem_, solution_, points, threads_);
    for (std::size_t i = 0; i < found.size(); ++i) {
      Ascent& ascent = ascents[i / count];
      const double height = ascent.height_of(found[i]);
      if (height > ascent.best.value) ascent.best = {height, row(points, i)};
    }
  }

  void add_ranges() {
    std::vector<Ascent> ascents = start_ascents();
    for (int level = 0; level < kZooms; ++level) {
      zoom(ascents, domain_.size() / 50 * std::pow(0.4, level));
    }
    for (std::size_t first = 0; first < ascents.size(); first += kPeaks) {
      const auto [quantity, sign, is_rough, best] =
          std::ranges::max(std::span(ascents).subspan(first, kPeaks), {},
                           [](const Ascent& ascent) { return ascent.best.value; });
      if (sign < 0) summary_.ranges.push_back({quantity->name});
      QuantityRange& range = summary_.ranges.back();
      const Extreme extreme{sign * best.value, best.at};
      if (is_rough) {
        range.unconverged.push_back({extreme, sign, best.value});
      } else {
        (sign < 0 ? range.min : range.max) = extreme;
        range.left_out = left_out_of(*quantity);
      }
    }
  }

  [[nodiscard]] double integral(const Expr& formula, const Cubature& rule) const {
    const std::vector<double> values = solution_.values_of({formula}, rule.points, threads_);
    return std::inner_product(values.begin(), values.end(), rule.weights.begin(), 0.0);
  }

  /// Its weights add up to the part's length.
  [[nodiscard]] Cubature rule_on(int part) const {
    if (domain_.dimension() == 1) return {end_of_beam(domain_, part), {1}};
    const Curve& curve = domain_.curve(part);
    Cubature rule;
    for (const auto [t, weight] : composite_gauss(std::array{0.0, 0.1, 0.5, 0.9, 1.0}, 32)) {
      rule.points.insert(rule.points.end(), {curve.point(t).x, curve.point(t).y});
      rule.weights.push_back(weight * curve.speed(t));
    }
    return rule;
  }

  Reaction& carry(const std::string& name, double force) {
    std::vector<Reaction>& reactions = summary_.reactions;
    auto reaction = std::ranges::find(reactions, name, &Reaction::name);
    if (reaction == reactions.end()) reaction = reactions.insert(reaction, {name});
    reaction->force += force;
    summary_.total_reaction += force;
    return *reaction;
  }

  void add_loads_and_pins() {
    summary_.total_load = integral_over(domain_, problem_.equation.source);
    for (const PointLoad& load : plate_.point_loads) summary_.total_load += load.force;
    for (const PlateSupport& pin : plate_.supports) {
      carry(pin.name, integral(symbol(reaction_name(pin)), {std::get<Point>(pin.place), {1}}));
    }
  }

  [[nodiscard]] bool is_held(int part) const {
    return problem_.condition_on(part).gives(Trace::value);
  }

  [[nodiscard]] std::vector<int> holders_of(const Junction& junction) const {
    std::vector<int> holders{junction.before->part, junction.after->part};
    std::erase_if(holders, [&](int part) { return !is_held(part); });
    return holders;
  }

  /// Per length.
  [[nodiscard]] Expr reaction_on(int part) const {
    if (!is_held(part)) return problem_.condition_on(part).spring(Trace::shear) * forces_.u;
    const ExprVector normal = normal_on(domain_, part);
    const Expr bent =
        -forces_.edge_force(normal, curvature_at(normal, signed_radii(domain_, part)));
    return domain_.dimension() == 1 ? bent + force_at(problem_, end_of_beam(domain_, part)) : bent;
  }

  /// What the reactions lack to balance the loads, with all forces weighted by a smooth window.
  [[nodiscard]] double imbalance(const Expr& window) const {
    const ExprVector slope = gradient(window, 2);
    const Expr load = problem_.equation.source - plate_.law->foundation * forces_.u;
    double lack = domain_.volume() *
                  integral(window * load - forces_.transverse_force(slope),
                           rule_for(problem_.equation.source + plate_.law->foundation, domain_));
    for (int part = 0; part < std::ssize(domain_.parts()); ++part) {
      const ExprVector normal = normal_on(domain_, part);
      const Expr net = problem_.condition_on(part).datum(Trace::shear) - reaction_on(part);
      lack += integral(window * net + forces_.edge_twist(normal) * dot(slope, tangent_of(normal)),
                       rule_on(part));
    }
    for (const Junction& junction : junctions_of(domain_)) {
      const Expr force = holders_of(junction).empty() ? force_at(problem_, junction.at)
                                                      : forces_.corner_force(junction);
      lack += integral(window * force, {junction.at, {1}});
    }
    return lack;
  }

  /// The networks miss the shear beside a singular corner, so equilibrium gives what acts there.
  void balance_singular_corners() {
    std::vector<RoughCorner> corners = corners_;
    std::erase_if(corners, [](const RoughCorner& corner) { return corner.order > 2; });
    for (const RoughCorner& corner : corners) {
      const std::vector<int> holders = holders_of(corner.junction);
      if (holders.empty()) continue;
      const Point& at = corner.junction.at;
      double reach = 4 / domain_.boundary_to_volume();
      for (const RoughCorner& other : corners) {
        if (&other != &corner)
          reach = std::min(reach, signed_distance(Ball{at}, other.junction.at));
      }
      const double lack = imbalance(exp(-10 * square(squared_distance_to(at) / (reach * reach))));
      for (const int part : holders) {
        Reaction& reaction = carry(domain_.parts()[part].name, lack / std::ssize(holders));
        if (holders.size() > 1) reaction.shared_at.push_back(at);
      }
    }
  }

  void add_edges() {
    double size = 0;
    for (int part = 0; part < std::ssize(domain_.parts()); ++part) {
      const Cubature rule = rule_on(part);
      summary_.total_load += integral(problem_.condition_on(part).datum(Trace::shear), rule);
      const Expr reaction = reaction_on(part);
      if (reaction.is_zero()) continue;
      const double force = integral(reaction, rule);
      carry(domain_.parts()[part].name, force);
      size += std::abs(force);
    }
    for (const Junction& junction : junctions_of(domain_)) {
      const std::vector<int> holders = holders_of(junction);
      const double force = -integral(forces_.corner_force(junction), {junction.at, {1}});
      for (const int part : holders) carry(domain_.parts()[part].name, force / std::ssize(holders));
      // Less may be the networks' error, and so is any at a singular corner.
      if (!holders.empty() && std::abs(force) > 1e-3 * size &&
          rough_order(problem_, junction) > 2) {
        summary_.corner_forces.push_back({junction.at, force});
      }
    }
  }

  const Problem& problem_;
  const Domain& domain_;
  const Plate& plate_;
  const Solution& solution_;
  int threads_;
  Resultants forces_;
  std::vector<RoughCorner> corners_;
  PlateSummary summary_;
};

}  // namespace

PlateSummary summarize_law(const Problem& problem, const Solution& solution, int threads) {
  return LawSummary(problem, solution, threads).make();
}

}  // namespace biritz
