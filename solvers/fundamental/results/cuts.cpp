#include "solvers/fundamental/results/cuts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "solvers/fundamental/results/cut_shear.h"
#include "solvers/fundamental/results/extremes.h"
#include "solvers/fundamental/results/force_law.h"
#include "solvers/fundamental/results/simplex.h"
#include "solvers/fundamental/setup/refusals.h"

namespace biritz::fundamental {
namespace {

constexpr int kStepsAlongCut = 100;

struct Component {
  const char* name;
  int order;
  /// On a section with the normal n.
  double (*of)(const PlateForces& forces, Vec2 n);
};

constexpr std::array<Component, 3> kComponents{{{"moment", 2,
                                                 [](const PlateForces& f, Vec2 n) {
                                                   return f.mx * n.x * n.x + 2 * f.mxy * n.x * n.y +
                                                          f.my * n.y * n.y;
                                                 }},
                                                {"twist", 2, twist_on},
                                                {"shear", 3, shear_on}}};

class CutReader {
 public:
  CutReader(const Cut& cut, const FittedSolution& solution)
      : solution_(solution),
        scaled_(solution.prepared().scaled),
        checks_(force_checks(solution)),
        rule_(solution, checks_.singularities),
        line_(scaled_cut(cut.line, scaled_)),
        normal_(line_.normal(0)),
        pieces_(pieces_on_plate(line_, scaled_)),
        found_{cut} {
    for (const Curve& piece : pieces_) found_.length += scaled_.frame.length * piece.length();
    for (const Component& component : kComponents) {
      CutQuantity& quantity = found_.quantities.emplace_back(CutQuantity{component.name});
      for (const Singularity& place : checks_.singularities) {
        if (place.order <= component.order &&
            line_.distance_to(scaled_place(place, scaled_)) <= cut_tolerance(scaled_))
          quantity.unbounded.push_back(place);
      }
    }
  }

  CutForces read() && {
    // The totals are the forces on one side.
    const std::vector<Curve> on_right = pieces_with_plate_on_right(line_, scaled_);
    add_totals(nodes_on(on_right.empty() ? pieces_ : on_right));
    add_extremes(nodes_on(pieces_));
    std::vector<double> steps;
    for (int step = 0; step <= kStepsAlongCut; ++step) {
      steps.push_back(1.0 * step / kStepsAlongCut);
      found_.distances.push_back(steps.back() * norm(found_.line.end - found_.line.start));
    }
    const std::vector<PlateForces> forces = checked_forces(steps);
    for (std::size_t k = 0; k < kComponents.size(); ++k) {
      for (std::size_t i = 0; i < steps.size(); ++i) {
        const bool is_known =
            is_on_plate(steps[i]) && forces[i].has_converged(kComponents[k].order);
        found_.quantities[k].values.push_back(is_known ? kComponents[k].of(forces[i], normal_)
                                                       : NAN);
      }
    }
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::vector<Node1d> nodes_on(std::span<const Curve> pieces) const {
    std::vector<Node1d> nodes;
    for (const Curve& piece : pieces)
      std::ranges::copy(rule_.nodes_on(piece), std::back_inserter(nodes));
    return nodes;
  }

  /// The panels stop shrinking beside a singular point, so what lies there is in doubt.
  [[nodiscard]] bool is_unresolved(double t, const CutQuantity& quantity) const {
    return std::ranges::any_of(quantity.unbounded, [&](const Singularity& place) {
      return norm(line_.point(t) - scaled_place(place, scaled_)) < kClearStep * kAside;
    });
  }

  [[nodiscard]] bool is_on_plate(double t) const {
    constexpr double kRounding = 1e-12;
    return std::ranges::any_of(pieces_, [&](const Curve& piece) {
      return piece.from - kRounding <= t && t <= piece.to + kRounding;
    });
  }

  [[nodiscard]] std::vector<PlateForces> checked_forces(std::span<const double> parameters) const {
    std::vector<double> points;
    for (const double t : parameters)
      std::ranges::copy(scaled_.frame.to_user(rule_.point_at(line_, t), 2),
                        std::back_inserter(points));
    return plate_forces(solution_, checks_, points, 0);
  }

  void add_totals(const std::vector<Node1d>& nodes) {
    std::vector<Position> points;
    points.reserve(nodes.size());
    for (const Node1d& node : nodes) points.push_back(rule_.point_at(line_, node.at));
    const FittedSolution::Request request{&solution_, points, points.size()};
    const auto [jets, errors] = FittedSolution::with_errors({&request, 1})[0];
    const ForceLaw law(scaled_);
    const double length = scaled_.frame.length * line_.length();
    for (std::size_t k = 0; k < kComponents.size(); ++k) {
      const Component& component = kComponents[k];
      CutQuantity& quantity = found_.quantities[k];
      const auto integral_of = [&](const std::vector<Jet>& values, const std::vector<Jet>& doubts) {
        CutTotal sum;
        for (std::size_t i = 0; i < nodes.size(); ++i) {
          const Jet& doubt = is_unresolved(nodes[i].at, quantity) ? values[i] : doubts[i];
          sum.value += length * nodes[i].weight * component.of(law(values[i]), normal_);
          sum.error += length * nodes[i].weight * component.of(law(doubt), normal_);
        }
        return sum;
      };
      const std::optional<CutTotal> total =
          component.order == 2 ? integral_of(jets, errors)
                               : shear_across(line_, quantity.unbounded, solution_, rule_);
      const double usual = component.order == 2 ? checks_.usual_moment : checks_.usual_shear;
      if (total && std::abs(total->error) <=
                       kAllowedForceError * std::max(std::abs(total->value), usual * found_.length))
        quantity.total = total->value;
    }
  }

  /// The nodes, the ends of the pieces, and the points at the design distance from singular ones.
  void add_extremes(const std::vector<Node1d>& nodes) {
    const double distance = design_distance(scaled_.problem) / scaled_.frame.length;
    std::vector<double> stations;
    stations.reserve(nodes.size());
    for (const Node1d& node : nodes) stations.push_back(node.at);
    for (const Curve& piece : pieces_) stations.insert(stations.end(), {piece.from, piece.to});
    for (const Singularity& place : found_.quantities.back().unbounded) {
      for (const double sign : {-1, 1})
        stations.push_back(line_.nearest(scaled_place(place, scaled_)) +
                           sign * distance / line_.length());
    }
    std::erase_if(stations, [&](double t) { return !is_on_plate(t); });
    std::ranges::sort(stations);
    const std::vector<PlateForces> forces = checked_forces(stations);
    for (std::size_t k = 0; k < kComponents.size(); ++k) {
      found_.quantities[k].min = extreme_of(k, -1, distance, stations, forces);
      found_.quantities[k].max = extreme_of(k, 1, distance, stations, forces);
    }
  }

  /// Climbs from the highest station.
  [[nodiscard]] std::optional<Extreme> extreme_of(std::size_t component, double sign,
                                                  double distance, std::span<const double> stations,
                                                  std::span<const PlateForces> forces) const {
    const int order = kComponents[component].order;
    double best = -INFINITY;
    double place = 0;
    double allowed = 0;
    double rough = -INFINITY;  // How high a point may be that has not converged.
    const auto visit = [&](double t, const PlateForces& own) -> double {
      const auto is_near = [&](const Singularity& singular) {
        return norm(line_.point(t) - scaled_place(singular, scaled_)) < (1 - 1e-9) * distance;
      };
      if (!is_on_plate(t) || (order == 2 && own.moments_swing) ||
          std::ranges::any_of(found_.quantities[component].unbounded, is_near))
        return -INFINITY;
      const double height = sign * kComponents[component].of(own, normal_);
      if (!own.has_converged(order)) {
        rough = std::max(rough, own.reach_of(height, order, 1));
        return -INFINITY;
      }
      if (height > best) {
        best = height;
        place = t;
        allowed = own.accuracy_of(order).allowed;
      }
      return height;
    };
    for (std::size_t i = 0; i < stations.size(); ++i) visit(stations[i], forces[i]);
    if (std::isinf(best)) return std::nullopt;
    const auto next = std::ranges::upper_bound(stations, place);
    const double step = next == stations.end() ? place - next[-2] : *next - place;
    Simplex simplex({place, 0}, best, std::array{Vec2{std::max(step, kAside) / 2, 0}}, allowed);
    while (!simplex.is_finished()) {
      const double t = std::clamp(simplex.trial().x, 0.0, 1.0);
      simplex.take(visit(t, checked_forces({&t, 1})[0]));
    }
    if (rough > best + allowed) return std::nullopt;
    const Vec2 at = Curve{found_.line}.point(place);
    return Extreme{sign * best, {at.x, at.y}};
  }

  const FittedSolution& solution_;
  const NormalizedProblem& scaled_;
  ForceChecks checks_;
  PathRule rule_;
  Curve line_;
  Vec2 normal_;
  std::vector<Curve> pieces_;
  CutForces found_;
};

}  // namespace

CutForces forces_on(const Cut& cut, const FittedSolution& solution) {
  return CutReader(cut, solution).read();
}

void check_cuts(const NormalizedProblem& scaled) {
  const std::vector<Cut>& cuts = scaled.problem.equation.plate.cuts;
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    if (pieces_on_plate(scaled_cut(cuts[i].line, scaled), scaled).empty())
      refuse(scaled.problem, fmt::format("equation.cuts[{}]", i), "this cut misses the plate");
  }
}

}  // namespace biritz::fundamental
