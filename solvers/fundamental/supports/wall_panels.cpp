#include "solvers/fundamental/supports/wall_panels.h"

#include <algorithm>
#include <cmath>

#include "solvers/fundamental/boundary/subdivision.h"
#include "solvers/fundamental/supports/joints.h"
#include "solvers/geometry/regions/crossings.h"

namespace biritz::fundamental {
namespace {

/// A panel's length over its distance from the nearest feature.
constexpr double kGrading = 1.1;
constexpr double kShortestPanel = 1e-10;
/// How many shapes fewer a panel needs that is e times nearer to a knot. The weaker the
/// singularity, the faster its energy falls off.
constexpr double kDropBetweenWalls = 0.5;
constexpr double kDropAtEdge = 0.8;
constexpr double kDropAtKink = 1.8;

/// A place on a wall where its reaction is not smooth.
struct Knot {
  Vec2 at;
  double drop = kDropAtKink;
  bool is_tip = false;
  double reach = 0;  ///< Panels lose shapes within this distance.
  double floor = 0;  ///< And they stop shrinking within this one.
};

/// All that the reaction must follow.
std::vector<Feature> sites_beside(const NormalizedProblem& scaled, const Outline& outline,
                                  const Curve& wall) {
  std::vector<Feature> sites = outline.sites;
  for (const Corner& corner : outline.corners) sites.push_back({corner.at, 0});
  for (const PointForce& force : outline.inner_forces) sites.push_back({in_plane(force.at), 0});
  for (const Vec2 at : scaled.layout.points()) sites.push_back({at, 0});
  for (const Curve& curve : scaled.curves) {
    if (!curve.is_straight()) sites.push_back({closest_to(curve, wall), 0});
  }
  return sites;
}

Knot end_knot(const NormalizedProblem& scaled, const Outline& outline,
              const SupportLayout::Wall& wall, Vec2 at) {
  if (!wall.is_rigid()) return {at};
  if (wall_end_at(scaled, outline, at).corner != nullptr) return {at, kDropAtEdge};
  return {at, kDropBetweenWalls, scaled.layout.walls_at(at).size() == 1};
}

/// From end to end. Between the ends they are where a load starts or stops.
std::vector<Knot> knots_of(const NormalizedProblem& scaled, const Outline& outline,
                           const SupportLayout::Wall& wall, std::span<const Feature> sites) {
  const Curve line{wall.line};
  const double gap = 1e-6;
  std::vector<double> cuts;
  for (const Curve& rim : outline.load_rims) {
    for (const Vec2 at : common_points(line, rim)) cuts.push_back(line.nearest(at));
  }
  for (const Feature& site : sites) {
    if (site.size + line.distance_to(site.at) < gap) cuts.push_back(line.nearest(site.at));
  }
  std::ranges::sort(cuts);
  std::vector<Knot> knots{end_knot(scaled, outline, wall, line.start())};
  for (const double t : cuts) {
    const Vec2 at = line.point(t);
    if (norm(at - knots.back().at) > gap && norm(at - line.end()) > gap) knots.push_back({at});
  }
  knots.push_back(end_knot(scaled, outline, wall, line.end()));
  return knots;
}

void add_panels(std::array<Knot, 2> ends, std::vector<Feature> sites, double longest,
                double spring_length, int most_shapes, std::vector<LinePanel>& panels) {
  const Curve line{Segment{ends[0].at, ends[1].at}};
  std::erase_if(sites, [&](const Feature& site) {
    return site.size + std::min(norm(site.at - ends[0].at), norm(site.at - ends[1].at)) < 2e-6;
  });
  for (Knot& knot : ends) {
    knot.reach = std::min({line.length(), longest, spring_length, size_near(sites, knot.at)});
    knot.floor =
        knot.is_tip ? knot.reach / 6 : knot.reach * std::exp((2 - most_shapes) / knot.drop);
  }
  for (const Knot& knot : ends) sites.push_back({knot.at, std::max(knot.floor, kShortestPanel)});
  const std::vector<double> breaks = divide(0, 1, [&](double t) {
    return std::min(longest, kGrading * size_near(sites, line.point(t))) / line.length();
  });
  for (std::size_t i = 1; i < breaks.size(); ++i) {
    LinePanel panel{.line = {line.point(breaks[i - 1]), line.point(breaks[i])},
                    .shapes = most_shapes};
    for (const Knot& knot : ends) {
      if (knot.is_tip) continue;
      const double distance =
          std::max(norm(panel.line.start - knot.at), norm(panel.line.end - knot.at));
      const auto fewer = static_cast<int>(knot.drop * std::log(knot.reach / distance));
      panel.shapes = std::clamp(most_shapes - fewer, 2, panel.shapes);
    }
    const bool is_last_tip = i + 1 == breaks.size() && ends[1].is_tip;
    if (is_last_tip) std::swap(panel.line.start, panel.line.end);
    if (is_last_tip || (i == 1 && ends[0].is_tip)) panel.kind = LinePanel::Kind::tip;
    panels.push_back(panel);
  }
}

}  // namespace

std::vector<LinePanel> wall_panels(const NormalizedProblem& scaled, const Outline& outline,
                                   const SupportLayout::Wall& wall, int level) {
  const std::vector<Feature> sites = sites_beside(scaled, outline, {wall.line});
  const std::vector<Knot> knots = knots_of(scaled, outline, wall, sites);
  const double longest = std::min(0.6, 4 * scaled.equation.decay_length());
  // Over greater lengths a spring acts as a rigid support.
  const double spring_length = wall.is_rigid() ? INFINITY : std::cbrt(wall.compliance);
  const int most_shapes = std::min(4 + 2 * level, LinePanel::kMostShapes);
  std::vector<LinePanel> panels;
  for (std::size_t i = 1; i < knots.size(); ++i) {
    add_panels({knots[i - 1], knots[i]}, sites, longest, spring_length, most_shapes, panels);
  }
  for (const Knot& end : {knots.front(), knots.back()}) {
    if (end.drop == kDropBetweenWalls && !end.is_tip)
      panels.push_back({LinePanel::Kind::point, {end.at, end.at}});
  }
  return panels;
}

}  // namespace biritz::fundamental
