// Each vertex that is no corner gets a tangent. A stroke that no single arc can fit between its two
// tangents becomes two arcs: a biarc.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "solvers/geometry/sketch/strokes.h"

namespace biritz::sketch {
namespace {

constexpr double kDegree = std::numbers::pi / 180;
/// A vertex is a plain corner if it turns by more than this, or by half as much beside a chord that
/// is `kUneven` times as long as its other one.
constexpr double kSharpTurn = 76 * kDegree;
constexpr double kUneven = 2.5;
/// An arc that misses its neighbour's direction by less was meant to meet it.
constexpr double kRoundedKink = 1e-3;
constexpr double kNoKink = 1e-11;

double length_ratio(const Strokes& strokes, int index, int other) {
  return norm(strokes.chord(index)) / norm(strokes.chord(other));
}

/// Marks the plain corners as fillets of radius 0, and settles the long straight edges.
void find_corners_and_lines(Strokes& strokes) {
  for (int index = 0; index < strokes.size(); ++index) {
    const double ratio = length_ratio(strokes, index, index - 1);
    const double limit = std::max(ratio, 1 / ratio) > kUneven ? kSharpTurn / 2 : kSharpTurn;
    if (!strokes[index].fillet && std::abs(strokes.kink(index)) > limit) strokes[index].fillet = 0;
  }
  for (int index = 0; index < strokes.size(); ++index) {
    const auto stands_out = [&](int vertex, int other) {
      return strokes[vertex].fillet || length_ratio(strokes, index, other) > kUneven;
    };
    if (stands_out(index, index - 1) && stands_out(index + 1, index + 1)) {
      strokes[index].is_settled = true;
    }
  }
}

/// Settles each stretch that lies on one circle, which evens out the rounding in its vertices.
void find_circles(Strokes& strokes) {
  const auto is_end = [&](int index) {
    return strokes[index].fillet || strokes[index - 1].is_settled || strokes[index].is_settled;
  };
  for (const auto& [first, last] : strokes.stretches(is_end)) {
    const int count = last - first;
    if (count < 3) continue;
    // A closed stretch is taken as an arc that lacks the last chord, and then as that chord.
    const int end = count == strokes.size() ? last - 1 : last;
    const auto [start, middle, finish] = std::array{
        strokes[first].start, strokes[first + (end - first) / 2].start, strokes[end].start};
    const double turn = turn_through(start, middle, finish);
    strokes.snap(first, end, side_between(start, finish, turn));
    if (end == last || !strokes[first].is_settled) continue;
    strokes[end].turn = std::copysign(2 * std::numbers::pi, turn) - turn;
    strokes[end].is_settled = true;
  }
}

/// The direction of the outline at a stroke's start, unless that is a corner.
std::optional<Vec2> tangent_at(const Strokes& strokes, int index, bool is_smooth) {
  if (strokes[index].fillet) return std::nullopt;
  const Curve before = strokes.curve(index - 1);
  const Curve after = strokes.curve(index);
  const bool keeps_before = !is_smooth || strokes[index - 1].is_settled;
  const bool keeps_after = !is_smooth || strokes[index].is_settled;
  if (!keeps_before && !keeps_after) {
    // That of the circle through the vertex and its neighbours.
    return rotated(strokes.chord(index),
                   angle_between(after.end() - before.start(), strokes.chord(index - 1)));
  }
  const double kink = std::abs(strokes.kink(index));
  if (keeps_before && keeps_after) {
    if (kink > kRoundedKink || (before.is_straight() && after.is_straight())) return std::nullopt;
    return after.is_straight() ? after.velocity(0) : before.velocity(1);
  }
  // A curve that leaves a line smoothly turns there by about half as much as at its next vertex.
  if (kink > 2 * std::abs(strokes.kink(keeps_before ? index + 1 : index - 1))) return std::nullopt;
  return keeps_before ? before.velocity(1) : after.velocity(0);
}

}  // namespace

void blend(Strokes& strokes, bool is_smooth) {
  if (is_smooth) {
    find_corners_and_lines(strokes);
    find_circles(strokes);
  }
  std::vector<Stroke> blended;
  for (int index = 0; index < strokes.size(); ++index) {
    Stroke stroke = strokes[index];
    const Vec2 chord = strokes.chord(index);
    // The angles from the chord to the tangents, found as corrections so that they may near ±π.
    const auto angle_at = [&](int end) -> std::optional<double> {
      const std::optional<Vec2> tangent = tangent_at(strokes, index + end, is_smooth);
      if (!tangent) return std::nullopt;
      const double own = (end - 0.5) * stroke.turn;
      return own + angle_between(rotated(chord, own), *tangent);
    };
    const std::optional<double> leaving = angle_at(0);
    const std::optional<double> arriving = angle_at(1);
    const double first = leaving.value_or(-arriving.value_or(stroke.turn / 2));
    const double last = arriving.value_or(-first);
    if (std::abs(last - first - stroke.turn) > kNoKink) stroke.turn = last - first;
    blended.push_back(stroke);
    if (std::abs(first + last) <= kNoKink) continue;
    const Vec2 joint = side_between(stroke.start, stroke.start + chord, stroke.turn).point(0.5);
    const double direction = -(first + last) / 2;
    blended.back().turn = direction - first;
    blended.push_back({joint, stroke.number, last - direction});
  }
  strokes.all = std::move(blended);
}

}  // namespace biritz::sketch
