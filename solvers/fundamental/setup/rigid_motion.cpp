#include "solvers/fundamental/setup/rigid_motion.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "solvers/fundamental/beam/beam.h"

namespace biritz::fundamental {
namespace {

/// Supports that are closer than this to one line hold the plate no better than the line does.
constexpr double kInLine = 1e-7;

/// Where the deflection is resisted, and in which directions the slope is.
struct Restraints {
  std::vector<Vec2> points;
  std::vector<Vec2> directions;

  void add(const Support& support, const BoundaryPoint& point, const EdgeData& data) {
    if (support.fixes_value || data.stiffness > 0) points.push_back(in_plane(point.at));
    if (support.fixes_slope || data.rotational_stiffness > 0)
      directions.push_back(in_plane(point.normal));
  }
};

Restraints restraints_of(const NormalizedProblem& scaled) {
  Restraints restraints;
  if (scaled.dimension() == 1) {
    const Beam beam(scaled);
    for (const Beam::End& end : beam.ends) restraints.add(end.support, end.point, end.data);
    for (const Beam::Prop& prop : beam.props)
      restraints.points.push_back({(prop.from + prop.to) / 2, 0});
    return restraints;
  }
  for (int part = 0; part < std::ssize(scaled.problem.domain.parts()); ++part) {
    const EdgeLaw& law = scaled.law_on(part);
    // A spring's formula may be 0 on most of an edge.
    const int count = law.has_springs ? 4096 : 4;
    std::vector<BoundaryPoint> points;
    points.reserve(count);
    for (int i = 0; i < count; ++i) points.push_back(scaled.point_on(part, (i + 0.5) / count));
    const std::vector<EdgeData> data = law.data_at(points);
    for (int i = 0; i < count; ++i) restraints.add(law.support, points[i], data[i]);
  }
  const SupportLayout& layout = scaled.layout;
  std::vector<Vec2>& points = restraints.points;
  for (const SupportLayout::Pin& pin : layout.pins) points.push_back(pin.at);
  for (const SupportLayout::Column& column : layout.columns) points.push_back(column.centroid);
  for (const SupportLayout::Wall& wall : layout.walls)
    points.insert(points.end(), {wall.line.start, wall.line.end});
  for (const SupportLayout::Stretch& stretch : layout.stretches) {
    if (stretch.support >= 0)
      points.insert(points.end(), {stretch.curve.start(), stretch.curve.end()});
  }
  return restraints;
}

/// The independent axes about which it can turn.
int count_turns(const Restraints& restraints, int dimension) {
  // Each further point resists the slope from the first toward it.
  std::vector<Vec2> slopes = restraints.directions;
  for (const Vec2 point : restraints.points) slopes.push_back(point - restraints.points.front());
  if (slopes.empty()) return dimension;
  const Vec2 longest = std::ranges::max(slopes, {}, [](Vec2 slope) { return norm(slope); });
  if (norm(longest) <= kInLine) return dimension;
  const auto leaves_line = [&](Vec2 slope) {
    return std::abs(cross(longest, slope)) > kInLine * norm(longest);
  };
  return std::ranges::any_of(slopes, leaves_line) ? 0 : dimension - 1;
}

}  // namespace

int count_rigid_motions(const NormalizedProblem& scaled) {
  const Restraints restraints = restraints_of(scaled);
  return (restraints.points.empty() ? 1 : 0) + count_turns(restraints, scaled.dimension());
}

std::optional<std::string> find_rigid_motion(const NormalizedProblem& scaled) {
  if (!scaled.problem.is_plate() || scaled.equation.has_foundation()) {
    return std::nullopt;
  }
  const Restraints restraints = restraints_of(scaled);
  if (restraints.points.empty()) return "nothing holds it up, so it can move up and down";
  const int turns = count_turns(restraints, scaled.dimension());
  if (turns == 0) return std::nullopt;
  if (scaled.dimension() == 1) return "it is held at one place only, about which it can turn";
  return turns == 2 ? "it is held at one point only, about which it can turn"
                    : "it is held along one straight line only, about which it can turn";
}

}  // namespace biritz::fundamental
