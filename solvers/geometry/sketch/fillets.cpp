#include <fmt/format.h>

#include <cmath>

#include "engine/error.h"
#include "solvers/geometry/quadrature.h"
#include "solvers/geometry/sketch/strokes.h"

namespace biritz::sketch {
namespace {

/// The parameters at which a fillet leaves the stroke before it and joins the one after.
struct Fillet {
  double leaves = 1;
  double joins = 0;
  double turn = 0;
};

[[noreturn]] void refuse_fillet(const Stroke& stroke, int crowded_edge) {
  throw InputError(fmt::format("the fillet of radius {} at ({}, {}) has no room on edge{}",
                               stroke.fillet.value_or(0), stroke.start.x, stroke.start.y,
                               crowded_edge));
}

/// Rolls a circle back along the stroke before the corner, until it clears the one after.
Fillet fillet_at(const Strokes& strokes, int index) {
  constexpr int kSteps = 64;
  const double radius = strokes[index].fillet.value_or(0);
  const double kink = strokes.kink(index);
  if (radius * std::abs(kink) <= strokes.tolerance) return {};
  const Curve before = strokes.curve(index - 1);
  const Curve after = strokes.curve(index);
  // From a stroke to the centre, along the normal.
  const double offset = -std::copysign(radius, kink);
  const auto centre = [&](double t) { return before.point(t) + offset * before.normal(t); };
  // Each stroke is taken a little past its far end, as a fillet may use it up.
  const double earliest = -strokes.tolerance / before.length();
  const Curve reach = after.piece(0, 1 + strokes.tolerance / after.length());
  const Curve path =
      after.is_straight() ? after.piece(-HUGE_VAL, HUGE_VAL) : after.piece(-0.5, 1.5);
  const auto is_clear = [&](double t) {
    const double foot = path.nearest(centre(t));
    return dot(centre(t) - after.point(foot), after.normal(foot)) / offset >= 1;
  };
  for (int step = 1; step <= kSteps; ++step) {
    const double t = std::lerp(1.0, earliest, 1.0 * step / kSteps);
    if (!is_clear(t)) continue;
    const double leaves = bisect(1.0, t, is_clear);
    const double joins = reach.nearest(centre(leaves));
    const bool fits = joins > 0 && joins < reach.to;
    if (!fits) refuse_fillet(strokes[index], strokes[index].number);
    return {leaves, joins, kink + (1 - leaves) * before.turn() + joins * after.turn()};
  }
  refuse_fillet(strokes[index], strokes[index - 1].number);
}

}  // namespace

void cut_fillets(Strokes& strokes) {
  std::vector<Fillet> fillets;
  fillets.reserve(strokes.size());
  for (int index = 0; index < strokes.size(); ++index) fillets.push_back(fillet_at(strokes, index));

  // Each edge takes the half of a fillet that is next to it.
  std::vector<Stroke> cut;
  for (int index = 0; index < strokes.size(); ++index) {
    const Fillet& first = fillets[index];
    const Fillet& last = fillets[strokes.wrapped(index + 1)];
    const Curve curve = strokes.curve(index);
    const int number = strokes[index].number;
    if (first.turn != 0) {
      const Vec2 start = strokes.curve(index - 1).point(first.leaves);
      const Curve arc = side_between(start, curve.point(first.joins), first.turn);
      cut.push_back({arc.point(0.5), number, first.turn / 2});
    }
    const double share = last.leaves - first.joins;
    if (share * curve.length() < -strokes.tolerance) {
      refuse_fillet(strokes[last.turn != 0 ? index + 1 : index], number);
    }
    if (share == 1 || share * curve.length() > strokes.tolerance) {
      cut.push_back({curve.point(first.joins), number, share * strokes[index].turn});
    }
    if (last.turn != 0) cut.push_back({curve.point(last.leaves), number, last.turn / 2});
  }
  strokes.all = std::move(cut);
}

}  // namespace biritz::sketch
