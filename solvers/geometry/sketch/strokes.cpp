#include "solvers/geometry/sketch/strokes.h"

#include <algorithm>
#include <cmath>

namespace biritz::sketch {
namespace {

/// The ends of a straight edge turn this many times as much as any vertex between them. Along a
/// finely drawn curve all turn alike.
constexpr double kPlainContrast = 10;
/// The cosine of the turn at the end of a slit, whose width is no rounding error.
constexpr double kTurnsBack = -0.9999;

}  // namespace

void Strokes::snap(int first, int last, const Curve& path) {
  std::vector<double> places{0};
  for (int index = first + 1; index < last; ++index) {
    places.push_back(path.nearest((*this)[index].start));
    if (!(norm(path.point(places.back()) - (*this)[index].start) <= tolerance)) return;
  }
  places.push_back(1);
  if (std::ranges::adjacent_find(places, std::greater_equal()) != places.end()) return;
  for (int i = 0; i < last - first; ++i) {
    Stroke& stroke = (*this)[first + i];
    const double move = norm(path.point(places[i]) - stroke.start);
    // What is in place keeps its very digits, with which the user's formulas may compare.
    if (move > 1e-9 * tolerance) stroke.start = path.point(places[i]);
    slack = std::max(slack, move);
    stroke.turn = path.turn() * (places[i + 1] - places[i]);
    stroke.is_settled = true;
  }
}

void drop_doubled_vertices(Strokes& strokes) {
  for (int index = strokes.size() - 1; index >= 0 && strokes.size() > 1; --index) {
    const double length = norm(strokes.chord(index));
    const Vec2 before = strokes.chord(index - 1);
    const Vec2 after = strokes.chord(index + 1);
    const bool ends_slit = length > 1e-4 * strokes.tolerance &&
                           std::min(norm(before), norm(after)) > strokes.tolerance &&
                           strokes[index - 1].turn == 0 && strokes[index + 1].turn == 0 &&
                           std::cos(angle_between(before, after)) < kTurnsBack;
    if (length > strokes.tolerance || ends_slit) continue;
    strokes[index + 1].fillet = std::max(strokes[index].fillet, strokes[index + 1].fillet);
    strokes.slack = std::max(strokes.slack, length);
    strokes.all.erase(strokes.all.begin() + index);
  }
}

void straighten(Strokes& strokes) {
  for (int index = 0; index < strokes.size(); ++index) {
    const Curve curve = strokes.curve(index);
    const double bulge = norm(curve.point(0.5) - 0.5 * (curve.start() + curve.end()));
    if (curve.is_straight() || bulge > strokes.tolerance || std::abs(curve.turn()) > 1e-3) continue;
    strokes[index].turn = 0;
    strokes.slack = std::max(strokes.slack, bulge);
  }
  const auto is_end = [&](int index) {
    const Curve shortcut{Segment{strokes[index - 1].start, strokes[index + 1].start}};
    return strokes[index - 1].turn != 0 || strokes[index].turn != 0 ||
           !(shortcut.distance_to(strokes[index].start) <= 2 * strokes.tolerance);
  };
  const auto bend_at = [&](int index) {
    return std::abs(angle_between(strokes.chord(index - 1), strokes.chord(index)));
  };
  for (const auto& [first, last] : strokes.stretches(is_end)) {
    double inner = 0;
    for (int index = first + 1; index < last; ++index) inner = std::max(inner, bend_at(index));
    if (last - first < 2 || kPlainContrast * inner > std::min(bend_at(first), bend_at(last)))
      continue;
    strokes.snap(first, last, {Segment{strokes[first].start, strokes[last].start}});
  }
}

}  // namespace biritz::sketch
