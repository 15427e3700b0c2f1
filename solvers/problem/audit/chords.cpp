#include "solvers/problem/audit/chords.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/evaluator.h"
#include "solvers/problem/reading/values.h"

namespace biritz {
namespace {

constexpr double kDegree = std::numbers::pi / 180;
/// A vertex that turns by less lies on a straight edge, to within rounding.
constexpr double kStraightTurn = 0.01 * kDegree;
/// Between those of a regular decagon and a nonagon, with room for rounded coordinates.
constexpr double kGentleTurn = 38 * kDegree;
constexpr double kUnevenChords = 0.25;
constexpr int kFewestVertices = 3;
constexpr double kLeastArc = 2 * kDegree;
/// A spring that is this many times as stiff as the plate along one edge acts as a support.
constexpr double kStiffSpring = 100;

/// Whether the edge holds the deflection or the slope, and leaves the other free.
bool is_half_held(const Problem& problem, const Curve& edge) {
  const BoundaryCondition& condition = problem.condition_on(edge.part);
  const Vec2 middle = edge.point(0.5);
  const ExprVector formulas{condition.spring(Trace::shear), condition.spring(Trace::moment)};
  std::vector<double> springs(2);
  if (!std::ranges::all_of(formulas, &Expr::is_zero))
    springs = Evaluator(formulas, 2)(Point{middle.x, middle.y}, 1);
  const double stiff = kStiffSpring * problem.equation.plate.rigidity;
  const bool holds_value =
      condition.gives(Trace::value) || springs[0] * std::pow(edge.length(), 3) > stiff;
  const bool holds_slope = condition.gives(Trace::slope) || springs[1] * edge.length() > stiff;
  // Navier's condition is the polygon's own limit.
  return holds_value != holds_slope && !condition.gives(Trace::laplacian);
}

/// A vertex among several in a row that turn gently the same way, between half-held edges.
std::optional<Vec2> vertex_on_a_curve(const Problem& problem, const Loop& loop) {
  int count = 0;
  double arc = 0;
  // Twice round, as a curve may run through the first vertex.
  for (std::size_t i = 0; i < 2 * loop.size(); ++i) {
    const Curve& before = loop[i % loop.size()];
    const Curve& after = loop[(i + 1) % loop.size()];
    const double turn = turn_between(before, after);
    if (std::abs(turn) < kStraightTurn) continue;
    const bool is_gentle = std::abs(turn) < kGentleTurn;
    // A rounded corner meets its straight edges at half the turn that lies between its chords.
    const bool is_between_chords = count > 0 && std::abs(turn) < 2 * kGentleTurn &&
                                   std::abs(before.length() / after.length() - 1) < kUnevenChords;
    const bool is_on_curve = (is_gentle || is_between_chords) && is_half_held(problem, before) &&
                             is_half_held(problem, after);
    if (!is_on_curve || turn * arc < 0) {
      count = 0;
      arc = 0;
    }
    if (!is_on_curve) continue;
    arc += turn;
    if (++count >= kFewestVertices && is_gentle && std::abs(arc) >= kLeastArc)
      return after.point(0);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> doubt_about_chords(const Problem& problem, const JsonField& domain) {
  if (!problem.is_plate()) return std::nullopt;
  const std::vector<Loop>& loops = problem.domain.outline();
  std::vector<JsonField> shapes = domain.items_at("holes", loops.size());
  shapes.insert(shapes.begin(), domain);
  for (std::size_t i = 0; i < loops.size(); ++i) {
    if (shapes[i].find("smooth")) continue;
    const std::optional<Vec2> vertex = vertex_on_a_curve(problem, loops[i]);
    if (!vertex) continue;
    return shapes[i].message(fmt::format(
        R"(near {} this polygon looks like a curve, and on a simply supported or guided edge the two differ however many vertices there are (Babuška's paradox): a disc deflects over a third more than its polygon. Say which is meant with "smooth": false if the corners are real, or true for a curve)",
        point_in_words(Point{vertex->x, vertex->y})));
  }
  return std::nullopt;
}

}  // namespace biritz
