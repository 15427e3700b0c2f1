#include "solvers/fundamental/loads/area_rule.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "solvers/geometry/curve_tree.h"
#include "solvers/geometry/regions/crossings.h"
#include "solvers/geometry/regions/rim.h"

namespace biritz::fundamental {
namespace {

constexpr double kSameCut = 1e-13;
/// A point that is within this share of the height from an edge lies on it.
constexpr double kLeastShare = 1e-4;
constexpr int kTurningSamples = 64;

/// The same curves, cut where they turn back in x.
std::vector<Curve> cut_at_turns(std::span<const Curve> curves) {
  std::vector<Curve> pieces;
  for (const Curve& curve : curves) {
    const auto runs_right = [&](double t) { return curve.velocity(t).x > 0; };
    double start = curve.from;
    for (int i = 0; !curve.is_straight() && i < kTurningSamples; ++i) {
      const double before = std::lerp(curve.from, curve.to, 1.0 * i / kTurningSamples);
      const double after = std::lerp(curve.from, curve.to, (i + 1.0) / kTurningSamples);
      if (runs_right(before) == runs_right(after)) continue;
      const double turn =
          bisect(before, after, [&](double t) { return runs_right(t) == runs_right(after); });
      pieces.push_back(curve.piece(start, turn));
      start = turn;
    }
    pieces.push_back(curve.piece(start, curve.to));
  }
  return pieces;
}

double height_at(const Curve& piece, double x) {
  const Vec2 start = piece.start();
  const Vec2 end = piece.end();
  if (piece.is_straight())
    return std::lerp(start.y, end.y, std::clamp((x - start.x) / (end.x - start.x), 0.0, 1.0));
  const bool runs_right = end.x > start.x;
  const auto is_past = [&](double t) { return (piece.point(t).x > x) == runs_right; };
  return piece.point(bisect(piece.from, piece.to, is_past)).y;
}

void sort_cuts(std::vector<double>& cuts) {
  std::ranges::sort(cuts);
  const auto is_same = [](double low, double high) { return high - low < kSameCut; };
  cuts.erase(std::ranges::unique(cuts, is_same).begin(), cuts.end());
}

/// Those of `points` that lie near the rim, and the points at which it meets the outline.
std::vector<Vec2> corners_within(const Area& area, const std::vector<Curve>& rim,
                                 std::vector<Vec2> points) {
  const Extent near = extent_of(rim).grown(1e-9);
  std::erase_if(points, [&](Vec2 at) { return !near.overlaps({at, at}); });
  for (const Curve& edge : area.outline) {
    if (!near.overlaps(extent_of(edge))) continue;
    for (const Curve& curve : area.within)
      std::ranges::copy(common_points(curve, edge), std::back_inserter(points));
  }
  return points;
}

struct Strip {
  const Curve* floor;
  const Curve* ceiling;
};

/// Those at this x which the pieces enclose at least `depth` times.
std::vector<Strip> strips_at(double x, const std::vector<Curve>& pieces, int depth) {
  std::vector<std::pair<double, const Curve*>> crossed;
  for (const Curve& piece : pieces) {
    if ((piece.start().x < x) != (piece.end().x < x))
      crossed.emplace_back(height_at(piece, x), &piece);
  }
  std::ranges::sort(crossed);
  std::vector<Strip> strips;
  for (std::size_t top = 1; top < crossed.size(); ++top) {
    const auto& [height, floor] = crossed[top - 1];
    depth -= floor->start().x < x ? 1 : -1;
    if (depth <= 0 && crossed[top].first - height > kSameCut)
      strips.push_back({floor, crossed[top].second});
  }
  return strips;
}

/// Ascending shares of the height. The cuts follow the floor and the ceiling, through the points.
std::vector<double> cuts_through(std::span<const Vec2> points, double left, double right,
                                 const Strip& strip) {
  std::vector<double> shares{0, 1};
  for (const Vec2 point : points) {
    if (point.x < left - kSameCut || point.x > right + kSameCut) continue;
    const double low = height_at(*strip.floor, point.x);
    const double share = (point.y - low) / (height_at(*strip.ceiling, point.x) - low);
    if (share > kLeastShare && share < 1 - kLeastShare) shares.push_back(share);
  }
  sort_cuts(shares);
  return shares;
}

}  // namespace

CellSamples area_rule(const Area& area, const RuleAcross& across, const RuleUpward& upward) {
  const std::vector<Curve> rim = cut_at_turns(area.within);
  std::vector<Curve> pieces = cut_at_turns(area.outline);
  pieces.insert(pieces.end(), rim.begin(), rim.end());
  std::vector<Vec2> corners = area.rough;
  for (const Curve& piece : pieces) corners.push_back(piece.start());
  if (!rim.empty()) corners = corners_within(area, rim, std::move(corners));
  std::vector<double> sides(corners.size());
  std::ranges::transform(corners, sides.begin(), &Vec2::x);
  sort_cuts(sides);

  CellSamples rule;
  for (std::size_t slab = 1; slab < sides.size(); ++slab) {
    const double left = sides[slab - 1];
    const double right = sides[slab];
    for (const Strip& strip : strips_at((left + right) / 2, pieces, rim.empty() ? 1 : 2)) {
      const std::vector<double> shares = cuts_through(corners, left, right, strip);
      const bool has_curves = !strip.floor->is_straight() || !strip.ceiling->is_straight();
      for (const Node1d& x : across(left, right, has_curves)) {
        const double low = height_at(*strip.floor, x.at);
        const double high = height_at(*strip.ceiling, x.at);
        for (std::size_t i = 1; low < high && i < shares.size(); ++i) {
          for (const Node1d& y :
               upward(x.at, std::lerp(low, high, shares[i - 1]), std::lerp(low, high, shares[i]))) {
            rule.points.push_back({x.at, y.at, 0});
            rule.weights.push_back(x.weight * y.weight);
          }
        }
      }
    }
  }
  return rule;
}

CellSamples overlap_rule(const std::vector<Curve>& rim, const std::vector<Curve>& outline,
                         int count) {
  return area_rule(
      {as_rim(outline), rim},
      [&](double from, double to, bool /*has_curves*/) { return crowded_gauss(from, to, count); },
      [&](double /*x*/, double from, double to) {
        return composite_gauss(std::array{from, to}, (count + 1) / 2);
      });
}

}  // namespace biritz::fundamental
