#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "engine/machine/parallel.h"
#include "solvers/fundamental/boundary/corner.h"
#include "solvers/fundamental/boundary/subdivision.h"
#include "solvers/fundamental/fit/system.h"
#include "solvers/fundamental/setup/refusals.h"
#include "solvers/geometry/quadrature.h"

namespace biritz::fundamental {
namespace {

using std::numbers::pi;

/// The radius of the outer ring of poles, which does the work of polynomials.
constexpr double kRingRadius = 3;
constexpr double kNearestPole = 1e-13;
constexpr int kMostPolesAtACorner = 10'000;
constexpr int kAlwaysAffordable = 1000;  ///< Unknowns.
/// Of a corner's powers, those are kept that are within this of the lowest.
constexpr double kSpanOfPowers = 2.01;
/// Deeper poles stand further apart, by this power of their depth. At 1 the error from their
/// spacing would stay the same, but the singularities behind them would be less well resolved.
constexpr double kGainOfDepth = 0.65;
constexpr int kPointsPerPanel = 4;
/// Where the solution varies over less than this share of a round hole's radius, poles, which crowd
/// just there, need fewer unknowns than a Laurent series.
constexpr double kLeastSizeForSeries = 0.2;

/// The distances of a corner's poles, which crowd toward it ever faster. A narrow wedge outside the
/// domain needs more of them.
struct Taper {
  Taper(const Corner& corner, int level) : radius(corner.radius) {
    const double room = 2 * corner.clearance() / pi;
    const double wanted =
        corner.is_slight ? 1 + std::floor(level / 2.0) : std::ceil((4 + 2 * level) / room);
    if (wanted > kMostPolesAtACorner) throw TooLarge{};
    count = static_cast<int>(wanted);
    rate = 3 * std::sqrt(room);
  }

  /// The index runs from 1 to `count`.
  [[nodiscard]] double distance(int index) const {
    return radius * std::exp(rate * (std::sqrt(index) - std::sqrt(count)));
  }
  [[nodiscard]] double nearest() const { return std::max(distance(1), 1e3 * kNearestPole); }

  /// Two of the poles' spacings. Panels shrink on for a way past the nearest pole.
  [[nodiscard]] double panel_at(double from_corner) const {
    from_corner = std::max(from_corner, nearest() / 2);
    const double root = std::sqrt(count) + std::min(0.0, std::log(from_corner / radius)) / rate;
    return from_corner * std::min(rate / std::max(root, 0.3 * std::sqrt(count)), 1.5);
  }

  double radius;
  int count;
  double rate;
};

class PlaneLevel {
 public:
  PlaneLevel(const NormalizedProblem& scaled, const Outline& outline, CornerPowers& powers,
             int level)
      : scaled_(scaled), outline_(outline), level_(level) {
    for (auto first = outline.edges.begin(); first != outline.edges.end();) {
      const auto last = std::find_if(first, outline.edges.end(), [&](const Edge& edge) {
        return edge.stretch != first->stretch;
      });
      if (const int terms = series_terms(*first); terms > 0) {
        const Oval& hole = *first->curve.oval();
        add_neurons(
            {.sites = std::vector(terms, position_of(hole.center)), .hole_radius = hole.radii.x},
            first->loop);
      } else {
        add_edge_poles({first, last});
      }
      first = last;
    }
    for (const Corner& corner : outline.corners) {
      stop_point();
      const Taper taper(corner, level);
      if (!corner.is_slight) add_corner_poles(corner, taper);
      add_corner_powers(corner, powers.of(corner, taper.nearest()), taper.nearest());
    }
    for (int hole = 1; hole < std::ssize(scaled.problem.domain.outline()); ++hole) add_hole(hole);
    add_ring();
  }

  Placement finish() && {
    std::vector<std::vector<double>> panels;
    panels.reserve(outline_.edges.size());
    for (int edge = 0; edge < std::ssize(outline_.edges); ++edge) panels.push_back(panels_of(edge));
    Placement placement{std::move(clusters_)};
    for (int edge = 0; edge < std::ssize(panels); ++edge) {
      stop_point();
      placement.hole_rows.resize(outline_.edges[edge].loop, placement.fitted.rows());
      add_conditions(edge, panels[edge], kPointsPerPanel, placement.fitted);
      add_conditions(edge, panels[edge], kPointsPerPanel - 1, placement.fresh);
    }
    placement.hole_rows.push_back(placement.fitted.rows());
    placement.reactions.emplace(scaled_, outline_, level_).add_rows(placement.fitted, false);
    placement.reactions->add_rows(placement.fresh, true);
    return placement;
  }

 private:
  [[nodiscard]] double pole_spacing(const Edge& edge, double t) const {
    const double size = edge.size_at(t);
    return size * std::pow(2 * edge.depth_at(t) / size, kGainOfDepth) / (3 + 2 * level_);
  }

  /// The length of the Laurent series for an edge that is the whole of a round hole, or else 0.
  [[nodiscard]] int series_terms(const Edge& edge) const {
    const Oval* oval = edge.curve.oval();
    if (!edge.curve.is_closed() || edge.loop == 0 || oval->radii.x != oval->radii.y ||
        scaled_.equation.has_foundation()) {
      return 0;
    }
    // Each term is smaller than the last by about this ratio.
    const double ratio = 1 + std::ranges::min(edge.sizes) / oval->radii.x;
    if (ratio < 1 + kLeastSizeForSeries) return 0;
    // The first level aims at six digits of u. The errors of many holes add up.
    const auto holes = static_cast<double>(scaled_.problem.domain.holes().size());
    const double bits = 8 + std::log2(std::max(holes, 32.0)) + 4 * level_;
    return static_cast<int>(std::lround(bits / std::log2(ratio)));
  }

  void add_poles(std::vector<Position> sites, int loop) {
    for (const Position& site : sites) poles_.push_back(in_plane(site));
    add_neurons({SourceKind::pole, std::move(sites)}, loop);
  }

  void add_neurons(Cluster cluster, int loop) {
    cluster.loop = loop;
    size_.unknowns[loop] += cluster.unknowns(scaled_.equation);
    size_.rows += cluster.unknowns(scaled_.equation);
    // The rows are more still, and would take long to place.
    if (size_.rows > kAlwaysAffordable) check_affordable(scaled_.problem, level_, cost_of(size_));
    clusters_.push_back(std::move(cluster));
  }

  /// Evenly along edges of one stretch, however short each of them is.
  void add_edge_poles(std::span<const Edge> edges) {
    std::vector<double> ends{0};
    for (const Edge& edge : edges) ends.push_back(ends.back() + edge.curve.length());
    // The edge and its parameter at about this length along them all.
    const auto place_at = [&](double length) {
      const auto i = std::upper_bound(ends.begin() + 1, ends.end() - 1, length) - ends.begin() - 1;
      const double share = (length - ends[i]) / (ends[i + 1] - ends[i]);
      return std::pair(i, std::lerp(edges[i].curve.from, edges[i].curve.to, share));
    };
    const std::vector<double> breaks = divide(0, ends.back(), [&](double length) {
      const auto [i, t] = place_at(length);
      const Curve& curve = edges[i].curve;
      const double mean_speed = (ends[i + 1] - ends[i]) / (curve.to - curve.from);
      return pole_spacing(edges[i], t) * mean_speed / curve.speed(t);
    });
    std::vector<Position> sites;
    for (const Node1d& node : composite_gauss(breaks, 1)) {
      const auto [i, t] = place_at(node.at);
      const double depth = edges[i].depth_at(t);
      const Vec2 site = edges[i].curve.point(t) + depth * edges[i].curve.normal(t);
      if (scaled_.contains(position_of(site), depth / 2)) continue;
      sites.push_back(position_of(site));
      poles_of_loop_[edges[i].loop].push_back(site);
    }
    add_poles(std::move(sites), edges.front().loop);
  }

  void add_corner_poles(const Corner& corner, const Taper& taper) {
    std::vector<Position> sites;
    for (int index = taper.count; index >= 1 && taper.distance(index) >= taper.nearest(); --index) {
      sites.push_back(position_of(corner.at + taper.distance(index) * corner.outward));
    }
    add_poles(std::move(sites), outline_.edges[corner.after].loop);
  }

  /// ∫ t^λ/(y + t) dt is y^λ, or yⁿ log y, plus a function that is smooth at the corner. So a
  /// ladder of poles with tied weights gives a corner's power, also on a foundation, and its branch
  /// cut stays outside the domain. The trapezoidal rule in log t converges exponentially.
  void add_corner_powers(const Corner& corner, std::vector<Complex> powers, double nearest) {
    const double lowest = std::ranges::min(powers, {}, [](Complex p) { return p.real(); }).real();
    const double span = corner.is_slight ? level_ - 0.5 : kSpanOfPowers;
    std::erase_if(powers, [&](Complex power) { return power.real() > lowest + span; });
    // A slight corner has no poles that could cancel the ladder's top, so that goes out to those
    // of the edges.
    const double top =
        corner.is_slight ? 1.4 * outline_.edges[corner.after].depths.front() : corner.radius;
    const int width = neurons_per_source(SourceKind::pole, scaled_.equation);
    const double digits = std::min((corner.is_slight ? 6 : 17) + 3 * level_, 30);  // To the base e.
    const double step = 2 * pi * corner.clearance() / (digits + 6);
    const double decay = lowest + (2 - scaled_.equation.power);
    const double last = std::max(nearest * std::exp(-digits / decay), kNearestPole);
    const int count = 1 + static_cast<int>(std::max(std::log(top / last) / step, 0.0));

    Cluster ladder;
    std::vector<std::pair<Complex, double>> modes;  // Each a power and a phase.
    for (const Complex power : powers) {
      modes.emplace_back(power, 0);
      if (power.imag() != 0) modes.emplace_back(power, pi / 2);
    }
    ladder.ties = Matrix(count * width, static_cast<int>(modes.size()) * width);
    for (int rung = 0; rung < count; ++rung) {
      const double logarithm = -step * rung;
      ladder.sites.push_back(position_of(corner.at + top * std::exp(logarithm) * corner.outward));
      for (int column = 0; column < ladder.ties.columns(); ++column) {
        const auto [power, phase] = modes[column / width];
        const int neuron = column % width;
        // ȳ/y is a power above 1/y already.
        const double exponent = power.real() + (neuron < 2 ? 1 : 0);
        ladder.ties(rung * width + neuron, column) =
            std::exp(exponent * logarithm) * std::cos(power.imag() * logarithm - phase);
      }
    }
    add_neurons(std::move(ladder), outline_.edges[corner.after].loop);
  }

  /// Poles cannot carry a net force or moment through a hole's rim. A source in its middle does.
  void add_hole(int loop) {
    const Loop& rim = scaled_.problem.domain.outline()[loop];
    const Curve& curve = scaled_.curves[rim.front().part];
    const auto depth = [&](Vec2 site) { return distance_to_boundary(site); };
    if (!curve.is_closed() && poles_of_loop_[loop].empty()) throw TooLarge{};
    const Vec2 middle = curve.is_closed()
                            ? curve.oval()->center
                            : *std::ranges::max_element(poles_of_loop_[loop], {}, depth);
    add_neurons({SourceKind::force, {position_of(middle)}}, loop);
  }

  [[nodiscard]] double distance_to_boundary(Vec2 point) const {
    double least = INFINITY;
    for (const Edge& edge : outline_.edges) least = std::min(least, edge.curve.distance_to(point));
    return least;
  }

  void add_ring() {
    // On a stiff foundation nothing reaches the plate from there.
    if (scaled_.equation.decay_length() < 0.1) return;
    const int count = 8 + 4 * level_;
    Cluster ring;
    for (int i = 0; i < count; ++i) {
      const Complex site = std::polar(kRingRadius, 2 * pi * (i + 0.5) / count);
      ring.sites.push_back({site.real(), site.imag(), 0});
    }
    clusters_.push_back(std::move(ring));
  }

  [[nodiscard]] double distance_to_pole(Vec2 point) const {
    double least = kLongestScale * kLongestScale;
    for (const Vec2 pole : poles_) least = std::min(least, dot(pole - point, pole - point));
    return std::sqrt(least);
  }

  /// Panels follow the poles, or the fit could swing between its points.
  [[nodiscard]] std::vector<double> panels_of(int index) const {
    stop_point();
    const Edge& edge = outline_.edges[index];
    if (series_terms(edge) > 0) return {};
    return divide(edge.curve.from, edge.curve.to, [&](double t) {
      const Vec2 at = edge.curve.point(t);
      double panel = std::min(1.3 * distance_to_pole(at), 1.1 * pole_spacing(edge, t));
      for (const Corner& corner : outline_.corners) {
        const double distance = norm(at - corner.at);
        if ((corner.before == index || corner.after == index) && distance < 2 * corner.radius) {
          panel = std::min(panel, Taper(corner, level_).panel_at(distance));
        }
      }
      return panel / edge.curve.speed(t);
    });
  }

  /// A Laurent series has no panels. Even points serve it best: two for each wave, and a few more.
  [[nodiscard]] std::vector<EdgeNode> nodes_on(const Edge& edge, std::span<const double> panels,
                                               int gauss_points) const {
    if (!panels.empty()) return edge_nodes(scaled_, edge, panels, gauss_points);
    const int count = 2 * series_terms(edge) + (gauss_points == kPointsPerPanel ? 5 : 6);
    const auto spacing = [&](double /*t*/) { return 1.0 / count; };
    return edge_nodes(scaled_, edge, divide(edge.curve.from, edge.curve.to, spacing), 1);
  }

  /// Those of an edge, and of the corner at its end.
  void add_conditions(int index, std::span<const double> panels, int gauss_points,
                      Conditions& all) const {
    const Edge& edge = outline_.edges[index];
    const Support& support = scaled_.law_on(edge.part()).support;
    for (const EdgeNode& node : nodes_on(edge, panels, gauss_points)) {
      const Vec2 at = in_plane(node.point.at);
      double scale = distance_to_pole(at);
      if (panels.empty()) scale = std::min(scale, std::ranges::min(edge.sizes) / 2);
      for (const Corner& corner : outline_.corners) scale = std::min(scale, norm(corner.at - at));
      const std::array<Position, 1> tangent{{{-node.point.normal[1], node.point.normal[0], 0}}};
      all.add_rows(node.point.at, std::sqrt(node.length),
                   boundary_rows(scaled_.equation, support, node.point, node.data, scale, tangent));
    }
    const auto corner = std::ranges::find(outline_.corners, index, &Corner::before);
    if (corner != outline_.corners.end() && scaled_.equation.bends() && !support.fixes_value &&
        !scaled_.law_on(outline_.edges[corner->after].part()).support.fixes_value &&
        !scaled_.layout.has_rigid_wall_at(corner->at)) {
      add_equilibrium(*corner, all);
    }
  }

  void add_equilibrium(const Corner& corner, Conditions& all) const {
    const Sector sector(scaled_, outline_, corner);
    double force = corner.force;
    double stiffness = 0;
    for (const EdgeNode& node : sector.nodes()) {
      force += node.length * node.data.force;
      stiffness += node.length * node.data.stiffness;
    }
    double weight = 1 / (1 + stiffness * sector.radius() * sector.radius());
    const int row = all.new_row(0);
    if (const SupportLayout::Pin* pin = scaled_.layout.pin_at(corner.at)) {
      // What is out of balance is the pin's reaction.
      all.add(position_of(corner.at), row, Jet{{weight * bearing_weight(*pin)}});
      all.targets[row] = weight * bearing_weight(*pin) * pin->settlement;
      weight *= bearing_weight(*pin) * pin->compliance;
    }
    all.targets[row] += weight * force;
    all.corner_forces.push_back({position_of(corner.at), row, weight});
    sector.add_outside_force(row, weight, all);
    for (const EdgeNode& node : sector.nodes()) {
      all.edge_forces.push_back({node.point.at, row, weight * node.length});
      if (node.data.stiffness == 0) continue;
      all.add(node.point.at, row, Jet{{weight * node.length * node.data.stiffness}});
    }
  }

  const NormalizedProblem& scaled_;
  const Outline& outline_;
  int level_;

  std::vector<Cluster> clusters_;
  SystemSize size_{.unknowns = std::vector<int>(scaled_.problem.domain.outline().size())};
  std::map<int, std::vector<Vec2>> poles_of_loop_;  ///< Those of its edges.
  std::vector<Vec2> poles_;  ///< Those that are unknowns of their own, and near the domain.
};

}  // namespace

Planner plan_in_plane(const NormalizedProblem& scaled, const Outline& outline) {
  return [&scaled, &outline, powers = CornerPowers(scaled, outline)](int level) mutable {
    return PlaneLevel(scaled, outline, powers, level).finish();
  };
}

}  // namespace biritz::fundamental
