// Horizontal lines through every corner cut the region into strips, and each strip into trapezoids.
// A trapezoid becomes triangles by zipping the nodes on its lower side to those on its upper side.

#include "apps/library/mesh/surface.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <ranges>

#include "solvers/geometry/branch.h"
#include "solvers/geometry/curve_tree.h"

namespace biritz::app {
namespace {

constexpr double kSamePlace = 1e-9;  // As a share of the region's extent.

/// A piece of the outline that meets each horizontal line once.
struct Side {
  Branch transposed;

  [[nodiscard]] double x_at(double y) const { return transposed.at(y).y; }
  [[nodiscard]] bool spans(double y) const {
    return transposed.left.x <= y && y < transposed.right.x;
  }
};

struct Interval {
  double low;
  double high;
};

struct Trapezoid {
  Interval bottom;
  Interval top;
};

/// Evenly spaced places along one axis.
struct Ruler {
  double origin;
  double spacing;
  double tolerance;
};

std::vector<Side> sides_of(const std::vector<Loop>& outline) {
  std::vector<Side> sides;
  for (const Loop& loop : outline) {
    for (const Curve& curve : loop) {
      for (const Curve& piece : monotone_pieces(curve)) sides.push_back({Branch(piece, true)});
    }
  }
  return sides;
}

/// For x and for y. The cells are square, unless that would leave a slender region very few.
std::array<Ruler, 2> rulers_for(const Loop& outer, int resolution) {
  const auto [low, high] = extent_of(outer);
  const Vec2 extent = high - low;
  const double stretch = std::clamp(std::sqrt(extent.x / extent.y), 1.0 / 3, 3.0);
  const auto ruler = [](double origin, double length, double cells) {
    return Ruler{origin, length / (2 * std::ceil(cells / 2)), kSamePlace * length};
  };
  return {ruler(low.x, extent.x, resolution * stretch),
          ruler(low.y, extent.y, resolution / stretch)};
}

void sort_and_merge(std::vector<double>& places, double tolerance) {
  std::ranges::sort(places);
  const auto repeats =
      std::ranges::unique(places, [&](double a, double b) { return b - a <= tolerance; });
  places.erase(repeats.begin(), repeats.end());
}

/// The heights of the horizontal lines, ascending.
std::vector<double> levels_for(const std::vector<Loop>& outline, const Ruler& rows) {
  std::vector<double> needed;
  for (const Curve& curve : outline | std::views::join) {
    // So many chords to a quarter turn stay within a tenth of a row of the curve.
    const double height = curve.is_straight() ? 0 : 2 * curve.oval()->radii.y / rows.spacing;
    const double chords = std::max(5.0, std::floor(1.4 * std::sqrt(height)));
    for (const Curve& piece : monotone_pieces(curve, chords)) needed.push_back(piece.start().y);
  }
  sort_and_merge(needed, rows.tolerance);

  std::vector<double> levels{needed.front()};
  for (std::size_t i = 1; i < needed.size(); ++i) {
    const int strips =
        std::max(1, static_cast<int>(std::lround((needed[i] - needed[i - 1]) / rows.spacing)));
    for (int k = 1; k <= strips; ++k) {
      levels.push_back(std::lerp(needed[i - 1], needed[i], 1.0 * k / strips));
    }
  }
  return levels;
}

std::vector<Trapezoid> strip_between(const std::vector<Side>& sides, double bottom, double top) {
  const double middle = (bottom + top) / 2;
  std::vector<Side> crossed;
  std::ranges::copy_if(sides, std::back_inserter(crossed),
                       [&](const Side& side) { return side.spans(middle); });
  std::ranges::sort(crossed, {}, [&](const Side& side) { return side.x_at(middle); });

  std::vector<Trapezoid> strip;
  for (std::size_t i = 0; i + 1 < crossed.size(); i += 2) {
    const Side& left = crossed[i];
    const Side& right = crossed[i + 1];
    strip.push_back({{left.x_at(bottom), right.x_at(bottom)}, {left.x_at(top), right.x_at(top)}});
  }
  return strip;
}

/// Adds the interval's ends, and the columns that do not crowd them.
void add_places(std::vector<double>& places, Interval interval, const Ruler& columns) {
  places.push_back(interval.low);
  places.push_back(interval.high);
  const double first = std::ceil((interval.low - columns.origin) / columns.spacing + 0.25);
  const double last = std::floor((interval.high - columns.origin) / columns.spacing - 0.25);
  for (auto i = static_cast<int>(first); i <= last; ++i) {
    places.push_back(columns.origin + i * columns.spacing);
  }
}

/// The nodes of one level, from left to right.
struct Row {
  int first_node = 0;
  std::vector<double> places;

  [[nodiscard]] int node_at(double x, double tolerance) const {
    const auto found = std::ranges::lower_bound(places, x - tolerance);
    return first_node + static_cast<int>(std::min(found, places.end() - 1) - places.begin());
  }
};

void zip(Surface& surface, const Trapezoid& piece, const Row& below, const Row& above,
         double tolerance) {
  int lower = below.node_at(piece.bottom.low, tolerance);
  int upper = above.node_at(piece.top.low, tolerance);
  const int last_lower = below.node_at(piece.bottom.high, tolerance);
  const int last_upper = above.node_at(piece.top.high, tolerance);
  while (lower < last_lower || upper < last_upper) {
    if (upper >= last_upper ||
        (lower < last_lower && surface.nodes[lower + 1].x <= surface.nodes[upper + 1].x)) {
      surface.triangles.push_back({lower, lower + 1, upper});
      ++lower;
    } else {
      surface.triangles.push_back({lower, upper + 1, upper});
      ++upper;
    }
  }
}

}  // namespace

Surface triangulate(std::vector<Loop> outline, int resolution) {
  const std::vector<Side> sides = sides_of(outline);
  const auto [columns, rows] = rulers_for(outline.front(), resolution);
  const std::vector<double> levels = levels_for(outline, rows);

  Surface surface{.outline = std::move(outline)};
  std::vector<Trapezoid> strip_below;
  Row row_below;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    std::vector<Trapezoid> strip_above;
    if (i + 1 < levels.size()) strip_above = strip_between(sides, levels[i], levels[i + 1]);

    Row row{.first_node = static_cast<int>(surface.nodes.size())};
    for (const Trapezoid& piece : strip_below) add_places(row.places, piece.top, columns);
    for (const Trapezoid& piece : strip_above) add_places(row.places, piece.bottom, columns);
    sort_and_merge(row.places, columns.tolerance);
    for (const double x : row.places) surface.nodes.push_back({x, levels[i]});

    for (const Trapezoid& piece : strip_below)
      zip(surface, piece, row_below, row, columns.tolerance);
    strip_below = std::move(strip_above);
    row_below = std::move(row);
  }
  return surface;
}

Surface grid_surface(Vec2 min, Vec2 max, int columns, int rows) {
  Surface surface;
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const auto node = static_cast<int>(surface.nodes.size());
      surface.nodes.push_back({std::lerp(min.x, max.x, 1.0 * column / columns),
                               std::lerp(min.y, max.y, 1.0 * row / rows)});
      if (row == rows || column == columns) continue;
      const int above = node + columns + 1;
      surface.triangles.insert(surface.triangles.end(),
                               {{node, node + 1, above + 1}, {node, above + 1, above}});
    }
  }
  return surface;
}

}  // namespace biritz::app
