#include "solvers/geometry/regions/rim.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace biritz {

std::vector<Curve> as_rim(const std::vector<Curve>& curves) {
  std::vector<Curve> rim;
  for (const Curve& curve : curves) {
    if (curve.is_on_closed_path()) {
      rim.push_back(curve);
    } else if (std::abs(curve.turn()) < 1e-7) {
      // The far centre of so flat an arc would cost more digits than its chord does.
      rim.push_back({Segment{curve.start(), curve.end()}});
    } else {
      const Curve circle{*curve.oval()};
      const double from = circle.nearest(curve.start());
      const double to = from + (curve.to - curve.from) * curve.turn() / circle.turn();
      for (const Curve& piece : {circle.piece(from, std::min(to, 1.0)), circle.piece(0, to - 1)}) {
        if (piece.to - piece.from > 1e-14) rim.push_back(piece);
      }
    }
  }
  return rim;
}

std::pair<Vec2, Vec2> bounds_of(const std::vector<Curve>& rim) {
  constexpr int kSteps = 64;
  Vec2 low = rim.front().start();
  Vec2 high = low;
  for (const Curve& arc : rim) {
    for (int step = 0; step <= kSteps; ++step) {
      const Vec2 point = arc.point(std::lerp(arc.from, arc.to, 1.0 * step / kSteps));
      low = {std::min(low.x, point.x), std::min(low.y, point.y)};
      high = {std::max(high.x, point.x), std::max(high.y, point.y)};
    }
  }
  return {low, high};
}

std::vector<std::pair<double, int>> vertical_crossings(const std::vector<Curve>& rim, double x) {
  std::vector<std::pair<double, int>> found;
  for (const Curve& arc : rim) {
    std::vector<double> places;
    if (const Oval* oval = arc.oval()) {
      const double turn = std::acos((x - oval->center.x) / oval->radii.x) / (2 * std::numbers::pi);
      places = {turn, 1 - turn};
    } else {
      places = {(x - arc.point(0).x) / arc.velocity(0).x};
    }
    for (const double t : places) {
      if (t >= arc.from && t < arc.to) {
        found.emplace_back(arc.point(t).y, arc.velocity(t).x > 0 ? 1 : -1);
      }
    }
  }
  std::ranges::sort(found);
  return found;
}

bool encloses(const std::vector<Curve>& rim, Vec2 point) {
  int winding = 0;
  for (const auto& [height, side] : vertical_crossings(rim, point.x)) {
    if (height < point.y) winding += side;
  }
  return winding > 0;
}

}  // namespace biritz
