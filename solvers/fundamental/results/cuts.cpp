#include "solvers/fundamental/results/cuts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "solvers/fundamental/boundary/subdivision.h"
#include "solvers/fundamental/results/extremes.h"
#include "solvers/fundamental/results/force_law.h"
#include "solvers/fundamental/results/simplex.h"
#include "solvers/fundamental/setup/refusals.h"
#include "solvers/geometry/quadrature.h"
#include "solvers/geometry/regions/crossings.h"

namespace biritz::fundamental {
namespace {

/// How far to the right of its line a cut is taken, as the shear jumps at walls and pins.
constexpr double kAside = 1e-8;
constexpr double kLongestPanel = 0.15;
constexpr int kPointsOnPanel = 8;
constexpr int kStepsAlongCut = 100;

struct Component {
  const char* name;
  int order;
  /// On a section with the normal n.
  double (*of)(const PlateForces& forces, Vec2 n);
};

double twist_of(const PlateForces& f, Vec2 n) {
  return (f.my - f.mx) * n.x * n.y + f.mxy * (n.x * n.x - n.y * n.y);
}

constexpr std::array<Component, 3> kComponents{
    {{"moment", 2,
      [](const PlateForces& f, Vec2 n) {
        return f.mx * n.x * n.x + 2 * f.mxy * n.x * n.y + f.my * n.y * n.y;
      }},
     {"twist", 2, twist_of},
     {"shear", 3, [](const PlateForces& f, Vec2 n) { return f.qx * n.x + f.qy * n.y; }}}};

double tolerance_of(const NormalizedProblem& scaled) {
  return scaled.problem.domain.boundary_tolerance() / scaled.frame.length;
}

/// The ascending parameters at which the line meets the curves, with its own ends.
std::vector<double> meetings(const Curve& line, std::span<const Curve> curves, double tolerance) {
  std::vector<double> found{line.from, line.to};
  for (const Curve& curve : curves) {
    for (const Vec2 at : common_points(line, curve)) found.push_back(line.nearest(at));
    for (const Vec2 at : {curve.start(), curve.end()}) {
      if (line.distance_to(at) < tolerance) found.push_back(line.nearest(at));
    }
  }
  std::ranges::sort(found);
  return found;
}

/// Those on the plate, which may run along its edges.
std::vector<Curve> pieces_on_plate(const Curve& line, const NormalizedProblem& scaled) {
  const double tolerance = tolerance_of(scaled);
  const std::vector<double> ends = meetings(line, scaled.curves, tolerance);
  std::vector<Curve> pieces;
  for (std::size_t i = 1; i < ends.size(); ++i) {
    const Curve piece = line.piece(ends[i - 1], ends[i]);
    const Position middle = position_of(piece.point((piece.from + piece.to) / 2));
    if (piece.length() > tolerance && scaled.contains(middle, tolerance)) pieces.push_back(piece);
  }
  return pieces;
}

class CutReader {
 public:
  CutReader(const Cut& cut, const FittedSolution& solution)
      : solution_(solution),
        scaled_(solution.prepared().scaled),
        checks_(force_checks(solution)),
        law_(scaled_),
        line_(scaled_.frame.to_scaled(Curve{cut.line})),
        normal_(line_.normal(0)),
        pieces_(pieces_on_plate(line_, scaled_)),
        found_{cut} {
    for (const Curve& piece : pieces_) found_.length += scaled_.frame.length * piece.length();
    for (const Component& component : kComponents) {
      CutQuantity& quantity = found_.quantities.emplace_back(CutQuantity{component.name});
      for (const Singularity& place : checks_.singularities) {
        if (place.order <= component.order &&
            line_.distance_to(place_of(place)) <= tolerance_of(scaled_))
          quantity.unbounded.push_back(place);
      }
    }
  }

  CutForces read() && {
    const std::vector<Node1d> nodes = quadrature();
    add_totals(nodes);
    add_extremes(nodes);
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
  [[nodiscard]] Vec2 place_of(const Singularity& place) const {
    return in_plane(scaled_.frame.to_scaled(place.at));
  }

  [[nodiscard]] bool is_on_plate(double t) const {
    constexpr double kRounding = 1e-12;
    return std::ranges::any_of(pieces_, [&](const Curve& piece) {
      return piece.from - kRounding <= t && t <= piece.to + kRounding;
    });
  }

  /// Along an edge it stays on the plate.
  [[nodiscard]] Position point_at(double t) const {
    const Position aside = position_of(line_.point(t) + kAside * normal_);
    return scaled_.contains(aside) ? aside : position_of(line_.point(t));
  }

  [[nodiscard]] std::vector<PlateForces> checked_forces(std::span<const double> parameters) const {
    std::vector<double> points;
    for (const double t : parameters)
      std::ranges::copy(scaled_.frame.to_user(point_at(t), 2), std::back_inserter(points));
    return plate_forces(solution_, checks_, points, 0);
  }

  [[nodiscard]] std::vector<Feature> sites() const {
    const Outline& outline = solution_.prepared().outline();
    std::vector<Feature> all = outline.features.sites;
    for (const Corner& corner : outline.corners)
      all.push_back({corner.at, kRoughShare * corner.radius});
    for (const Singularity& place : checks_.singularities) {
      if (place.order == 2) all.push_back({place_of(place), 0});
    }
    for (const Edge& edge : outline.edges) {
      for (std::size_t i = 0; i < edge.marks.size(); ++i)
        all.push_back({edge.curve.point(edge.marks[i]), edge.sizes[i] / 2});
    }
    return all;
  }

  /// In the line's parameter. Its panels end where the load jumps, and shrink toward each feature.
  [[nodiscard]] std::vector<Node1d> quadrature() const {
    std::vector<Curve> jumps = solution_.prepared().outline().load_rims;
    for (const SupportLayout::Wall& wall : scaled_.layout.walls) jumps.push_back({wall.line});
    const std::vector<Feature> features = sites();
    const double longest = std::min(kLongestPanel, 2 * scaled_.equation.decay_length());
    const auto spacing = [&](double t) {
      return std::min(longest, 0.7 * std::max(kAside, size_near(features, line_.point(t)))) /
             line_.length();
    };
    std::vector<Node1d> nodes;
    for (const Curve& piece : pieces_) {
      const std::vector<double> ends = meetings(piece, jumps, tolerance_of(scaled_));
      for (std::size_t i = 1; i < ends.size(); ++i) {
        if (ends[i] - ends[i - 1] < 1e-14) continue;
        std::ranges::copy(composite_gauss(divide(ends[i - 1], ends[i], spacing), kPointsOnPanel),
                          std::back_inserter(nodes));
      }
    }
    return nodes;
  }

  /// The twisting moment along an edge amounts to a shear force where a cut ends on it. These are
  /// those ends, each with its sign and the normal of its edge.
  struct End {
    Vec2 at;
    double sign;
    Vec2 normal;
  };
  [[nodiscard]] std::vector<End> ends_on_edges() const {
    const double tolerance = tolerance_of(scaled_);
    std::vector<End> ends;
    for (const Curve& piece : pieces_) {
      const Vec2 middle = piece.point((piece.from + piece.to) / 2);
      for (const auto& [at, sign] : {std::pair(piece.start(), -1.0), std::pair(piece.end(), 1.0)}) {
        const auto edge_near = [&](Vec2 point) -> const Curve& {
          return *std::ranges::min_element(
              scaled_.curves, {}, [&](const Curve& curve) { return curve.distance_to(point); });
        };
        const Curve& edge = edge_near(at + 10 * tolerance * normal_);
        if (edge.distance_to(at) > tolerance) continue;
        // Along an edge the cut carries that edge's own Kirchhoff shear.
        const Curve& beside = edge_near(middle);
        const bool is_along = beside.is_straight() && beside.distance_to(middle) < tolerance &&
                              beside.distance_to(at) < tolerance;
        ends.push_back({at, sign, is_along ? normal_ : edge.normal(edge.nearest(at))});
      }
    }
    return ends;
  }

  void add_totals(const std::vector<Node1d>& nodes) {
    const std::vector<End> ends = ends_on_edges();
    std::vector<Position> points;
    points.reserve(nodes.size() + ends.size());
    for (const Node1d& node : nodes) points.push_back(point_at(node.at));
    for (const End& end : ends) points.push_back(position_of(end.at));
    const FittedSolution::Request request{&solution_, points, points.size()};
    const auto [jets, errors] = FittedSolution::with_errors({&request, 1})[0];
    const double length = scaled_.frame.length * line_.length();
    for (std::size_t k = 0; k < kComponents.size(); ++k) {
      const Component& component = kComponents[k];
      const auto total_of = [&](const std::vector<Jet>& all) {
        double sum = 0;
        for (std::size_t i = 0; i < nodes.size(); ++i)
          sum += length * nodes[i].weight * component.of(law_(all[i]), normal_);
        for (std::size_t i = 0; component.order == 3 && i < ends.size(); ++i)
          sum += ends[i].sign * twist_of(law_(all[nodes.size() + i]), ends[i].normal);
        return sum;
      };
      const double total = total_of(jets);
      const double usual = component.order == 2 ? checks_.usual_moment : checks_.usual_shear;
      if (has_integral(k, ends) &&
          std::abs(total_of(errors)) <=
              kAllowedForceError * std::max(std::abs(total), usual * found_.length))
        found_.quantities[k].total = total;
    }
  }

  /// Toward a singular point of the boundary the shear may grow too fast for one.
  [[nodiscard]] bool has_integral(std::size_t component, std::span<const End> ends) const {
    return kComponents[component].order == 2 ||
           std::ranges::none_of(
               found_.quantities[component].unbounded, [&](const Singularity& place) {
                 return std::ranges::any_of(ends, [&](const End& end) {
                   return norm(end.at - place_of(place)) <= 2 * tolerance_of(scaled_);
                 });
               });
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
        stations.push_back(line_.nearest(place_of(place)) + sign * distance / line_.length());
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
        return norm(line_.point(t) - place_of(singular)) < (1 - 1e-9) * distance;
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
  ForceLaw law_;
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
    if (pieces_on_plate(scaled.frame.to_scaled(Curve{cuts[i].line}), scaled).empty())
      refuse(scaled.problem, fmt::format("equation.cuts[{}]", i), "this cut misses the plate");
  }
}

}  // namespace biritz::fundamental
