#include "solvers/fundamental/analyses/area_rule.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace biritz::fundamental {
namespace {

using std::numbers::pi;

constexpr double kSameCut = 1e-11;
/// A point that is within this share of the height from an edge lies on it.
constexpr double kLeastShare = 1e-4;
/// Gauss points for each zero of the polynomials, and those that even the shortest interval gets.
constexpr double kPointsPerZero = 1.5;
constexpr double kSparePoints = 3;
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
  const bool runs_right = piece.end().x > piece.start().x;
  const auto is_past = [&](double t) { return (piece.point(t).x > x) == runs_right; };
  return piece.point(bisect(piece.from, piece.to, is_past)).y;
}

void sort_cuts(std::vector<double>& cuts) {
  std::ranges::sort(cuts);
  const auto is_same = [](double low, double high) { return high - low < kSameCut; };
  cuts.erase(std::ranges::unique(cuts, is_same).begin(), cuts.end());
}

/// How many points an interval needs. Polynomials crowd their zeros toward the sides of the box,
/// and less so toward an edge inside it.
double points_between(double from, double to, double half_side, double degree) {
  const auto angle = [&](double x) { return std::asin(std::clamp(x / half_side, -1.0, 1.0)); };
  const double share = (angle(to) - angle(from)) / pi;
  return kPointsPerZero * degree * std::pow(share, 0.75) + kSparePoints;
}

/// Beside a curve the height may go as the square root of x, which the cosine takes away.
std::vector<Node1d> nodes_across(double from, double to, double count, bool has_curves) {
  if (!has_curves) return long_gauss(from, to, count);
  std::vector<Node1d> nodes = long_gauss(0, pi, pi / 2 * count + kSparePoints);
  for (Node1d& node : nodes) {
    node = {std::lerp(from, to, (1 - std::cos(node.at)) / 2),
            node.weight * std::sin(node.at) * (to - from) / 2};
  }
  return nodes;
}

}  // namespace

std::vector<Node1d> long_gauss(double from, double to, double count) {
  const int panels = static_cast<int>(std::ceil(count / kMostGaussPoints));
  std::vector<double> breaks;
  for (int i = 0; i <= panels; ++i)
    breaks.push_back(std::lerp(from, to, (1 - std::cos(pi * i / panels)) / 2));
  return composite_gauss(breaks, static_cast<int>(std::ceil(count / panels)));
}

std::vector<AreaNode> area_rule(std::span<const Curve> curves, std::vector<Vec2> rough,
                                Vec2 half_sides, Vec2 degrees) {
  const std::vector<Curve> pieces = cut_at_turns(curves);
  for (const Curve& piece : pieces) rough.push_back(piece.start());
  std::vector<double> sides(rough.size());
  std::ranges::transform(rough, sides.begin(), &Vec2::x);
  sort_cuts(sides);

  std::vector<AreaNode> rule;
  for (std::size_t slab = 1; slab < sides.size(); ++slab) {
    const double left = sides[slab - 1];
    const double right = sides[slab];
    const double middle = (left + right) / 2;
    std::vector<Curve> crossing = pieces;
    std::erase_if(crossing, [&](const Curve& piece) {
      return (piece.start().x < middle) == (piece.end().x < middle);
    });
    std::ranges::sort(crossing, {}, [&](const Curve& piece) { return height_at(piece, middle); });
    for (std::size_t top = 1; top < crossing.size(); top += 2) {
      const Curve& floor = crossing[top - 1];
      const Curve& ceiling = crossing[top];
      // The cuts follow the floor and the ceiling, through the rough points on the slab's sides.
      std::vector<double> shares{0, 1};
      for (const Vec2 point : rough) {
        if (point.x < left - kSameCut || point.x > right + kSameCut) continue;
        const double low = height_at(floor, point.x);
        const double share = (point.y - low) / (height_at(ceiling, point.x) - low);
        if (share > kLeastShare && share < 1 - kLeastShare) shares.push_back(share);
      }
      sort_cuts(shares);
      const double count = points_between(left, right, half_sides.x, degrees.x);
      const bool has_curves = !floor.is_straight() || !ceiling.is_straight();
      for (const Node1d& x : nodes_across(left, right, count, has_curves)) {
        const double low = height_at(floor, x.at);
        const double high = height_at(ceiling, x.at);
        for (std::size_t i = 1; i < shares.size(); ++i) {
          const double from = std::lerp(low, high, shares[i - 1]);
          const double to = std::lerp(low, high, shares[i]);
          if (to <= from) continue;
          for (const Node1d& y :
               long_gauss(from, to, points_between(from, to, half_sides.y, degrees.y)))
            rule.push_back({{x.at, y.at}, x.weight * y.weight});
        }
      }
    }
  }
  return rule;
}

}  // namespace biritz::fundamental
