#include "solvers/fundamental/supports/joints.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace biritz::fundamental {
namespace {

/// In radians.
constexpr double kOutOfSquare = 1e-2;

int support_count(const Problem& problem) {
  return static_cast<int>(problem.equation.plate.supports.size());
}

}  // namespace

int holder_count(const Problem& problem) {
  return support_count(problem) + static_cast<int>(problem.domain.parts().size());
}

const std::string& holder_name(const Problem& problem, int holder) {
  const int part = holder - support_count(problem);
  return part < 0 ? problem.equation.plate.supports[holder].name
                  : problem.domain.parts()[part].name;
}

int holder_of(const NormalizedProblem& scaled, int part) {
  const SupportLayout::Stretch* stretch = scaled.stretch_of(part);
  if (stretch != nullptr && stretch->support >= 0) return stretch->support;
  return support_count(scaled.problem) + (stretch != nullptr ? stretch->curve.part : part);
}

std::vector<int> holders_at(const NormalizedProblem& scaled, const Outline& outline, Vec2 at,
                            double tolerance) {
  std::vector<int> holders;
  const auto add = [&](int holder, const Curve& curve) {
    if (curve.distance_to(at) <= tolerance && std::ranges::count(holders, holder) == 0)
      holders.push_back(holder);
  };
  for (const Edge& edge : outline.edges) {
    if (scaled.law_on(edge.part()).support.fixes_value)
      add(holder_of(scaled, edge.part()), edge.curve);
  }
  for (const SupportLayout::Wall& wall : scaled.layout.walls) {
    if (wall.is_rigid()) add(wall.support, {wall.line});
  }
  return holders;
}

WallEnd wall_end_at(const NormalizedProblem& scaled, const Outline& outline, Vec2 at) {
  Vec2 pull;  // The sum of the directions in which the walls leave.
  double shortest = INFINITY;
  const std::vector<const SupportLayout::Wall*> walls = scaled.layout.walls_at(at);
  for (const SupportLayout::Wall* wall : walls) {
    const Vec2 along = wall->line.start + wall->line.end - 2 * at;
    pull = pull + 1 / norm(along) * along;
    shortest = std::min(shortest, norm(along));
  }
  WallEnd end{.is_regular = walls.size() % 2 == 0 && norm(pull) < kOutOfSquare};
  double radius = shortest / 5;
  for (const Corner& corner : outline.corners) {
    if (!is_same_place(corner.at, at)) continue;
    end = {&corner, walls.size() == 1 && norm(pull + corner.outward) < kOutOfSquare &&
                        std::abs(corner.angle - std::numbers::pi) < kOutOfSquare};
    radius = corner.radius;
  }
  end.shared_radius = (end.is_regular ? kRoughShare : 0.5) * radius;
  return end;
}

}  // namespace biritz::fundamental
