#include "solvers/plate/extremes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "solvers/least_squares/quadrature.h"

namespace biritz::lsq {
namespace {

/// The climbs for each extreme, inside and on the edges, and how far apart they start.
constexpr int kClimbs = 3;
constexpr double kStartsApart = 0.1;
constexpr double kFirstStep = 0.03;
constexpr double kLastStep = 1e-6;
constexpr int kMostRounds = 200;
/// The share of an edge, at each end, within which derivatives are too rough to search.
constexpr double kRoughShare = 1e-5;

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

/// A point inside, or one on an edge with its parameter.
struct Place {
  Position at{};
  const Edge* edge = nullptr;
  double t = 0;
};

Place place_on(const Edge& edge, double t) {
  t = std::clamp(t, edge.arc.from, edge.arc.to);
  return {position_of(edge.arc.curve.point(t)), &edge, t};
}

/// A compass search for the greatest value of `sign` times a quantity.
struct Climb {
  Place place;
  double height = 0;
  double step = kFirstStep;
};

class Search {
 public:
  Search(const ScaledProblem& scaled, const Solution& solution, std::span<const Edge> edges,
         std::span<const Position> landmarks, int threads)
      : scaled_(scaled), solution_(solution), threads_(threads) {
    for (const Position& at : scaled.interior_points(800, 0)) seeds_.push_back({at});
    for (const Position& at : landmarks) {
      if (scaled.contains(at)) seeds_.push_back({at});
    }
    for (const Edge& edge : edges) {
      for (const double t : divide(edge.arc.from, edge.arc.to, [&](double s) {
             return edge.size_at(s) / 24 / edge.speed_at(s);
           })) {
        seeds_.push_back(place_on(edge, t));
      }
    }
    at_seeds_ = forces_at(seeds_, true);
  }

  [[nodiscard]] Extreme greatest(const Quantity& quantity, double sign) const {
    std::vector<Climb> climbs = starts(quantity, sign);
    for (int round = 0; round < kMostRounds && advance(climbs, quantity, sign); ++round) {
    }
    const Climb& best = *std::ranges::max_element(climbs, {}, &Climb::height);
    const double value = forces_at({&best.place, 1}, quantity.order > 0)[0].*quantity.member;
    return {value, user_point(best.place, false)};
  }

 private:
  [[nodiscard]] Point user_point(const Place& place, bool off_corners) const {
    if (place.edge == nullptr) return scaled_.frame.to_user(place.at, scaled_.dimension());
    const Arc& arc = place.edge->arc;
    const double margin = off_corners ? kRoughShare * (arc.to - arc.from) : 0;
    const Position user =
        scaled_.point_on(arc.curve.part, std::clamp(place.t, arc.from + margin, arc.to - margin))
            .user;
    return {user[0], user[1]};
  }

  [[nodiscard]] std::vector<PlateForces> forces_at(std::span<const Place> places,
                                                   bool off_corners) const {
    std::vector<double> points;
    for (const Place& place : places) {
      for (const double x : user_point(place, off_corners)) points.push_back(x);
    }
    return plate_forces(scaled_.problem, solution_, {}, points, threads_);
  }

  [[nodiscard]] std::vector<Climb> starts(const Quantity& quantity, double sign) const {
    std::vector<Climb> all;
    all.reserve(seeds_.size());
    for (std::size_t i = 0; i < seeds_.size(); ++i)
      all.push_back({seeds_[i], sign * at_seeds_[i].*quantity.member});
    std::ranges::stable_sort(all, std::greater(), &Climb::height);
    // A start far below the best will not overtake it.
    const double lowest = std::lerp(all.front().height, all.back().height, 0.1);
    std::vector<Climb> chosen;
    for (const Climb& climb : all) {
      int alike = 0;
      for (const Climb& other : chosen) {
        if ((other.place.edge == nullptr) != (climb.place.edge == nullptr)) continue;
        const bool is_near =
            other.place.edge == climb.place.edge &&
            norm(in_plane(other.place.at) - in_plane(climb.place.at)) < kStartsApart;
        alike += is_near ? kClimbs : 1;
      }
      if (alike < kClimbs && climb.height >= lowest) chosen.push_back(climb);
    }
    return chosen;
  }

  [[nodiscard]] std::vector<Place> neighbours(const Climb& climb) const {
    const auto& [at, edge, t] = climb.place;
    std::vector<Place> found;
    for (const double step : {-climb.step, climb.step}) {
      if (edge != nullptr) found.push_back(place_on(*edge, t + step / edge->speed_at(t)));
      for (int axis = 0; edge == nullptr && axis < scaled_.dimension(); ++axis) {
        Position moved = at;
        moved[axis] += step;
        if (scaled_.contains(moved)) found.push_back({moved});
      }
    }
    return found;
  }

  /// Takes one step of each climb, and returns whether any was unfinished.
  bool advance(std::vector<Climb>& climbs, const Quantity& quantity, double sign) const {
    std::vector<Place> trials;
    std::vector<Climb*> owners;
    bool is_unfinished = false;
    for (Climb& climb : climbs) {
      if (climb.step < kLastStep) continue;
      is_unfinished = true;
      for (const Place& place : neighbours(climb)) trials.push_back(place);
      owners.resize(trials.size(), &climb);
    }
    const std::vector<PlateForces> forces = forces_at(trials, quantity.order > 0);
    std::vector<bool> has_moved(climbs.size());
    for (std::size_t i = 0; i < trials.size(); ++i) {
      const double height = sign * forces[i].*quantity.member;
      if (height <= owners[i]->height) continue;
      *owners[i] = {trials[i], height, owners[i]->step};
      has_moved[owners[i] - climbs.data()] = true;
    }
    for (std::size_t i = 0; i < climbs.size(); ++i) climbs[i].step /= has_moved[i] ? 1 : 3;
    return is_unfinished;
  }

  const ScaledProblem& scaled_;
  const Solution& solution_;
  int threads_;
  std::vector<Place> seeds_;
  std::vector<PlateForces> at_seeds_;
};

}  // namespace

std::vector<QuantityRange> find_ranges(const ScaledProblem& scaled, const Solution& solution,
                                       std::span<const Edge> edges,
                                       std::span<const Position> landmarks, int threads) {
  const Problem& problem = scaled.problem;
  const std::vector<Singularity> singularities = find_singularities(problem, solution);
  const Search search(scaled, solution, edges, landmarks, threads);
  std::vector<QuantityRange> ranges;
  for (const Quantity& quantity : kQuantities) {
    if (problem.dimension() == 1 && !quantity.in_beams) continue;
    if (quantity.member == &PlateForces::stress && !problem.equation.plate.thickness) continue;
    QuantityRange& range = ranges.emplace_back(QuantityRange{quantity.name});
    for (const Singularity& singularity : singularities) {
      if (quantity.order >= (singularity.moments ? 2 : 3)) range.unbounded.push_back(singularity);
    }
    if (!range.unbounded.empty()) continue;
    range.min = search.greatest(quantity, -1);
    range.max = search.greatest(quantity, 1);
  }
  return ranges;
}

}  // namespace biritz::lsq
