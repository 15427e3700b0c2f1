#include "solvers/geometry/sketch/sketch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/error.h"
#include "solvers/geometry/checks.h"
#include "solvers/geometry/sketch/strokes.h"

namespace biritz {
namespace {

using sketch::Strokes;

/// Rounding is taken to move a vertex by at most these shares of the size and of the thickness.
constexpr double kRoundingOfSize = 1e-5;
constexpr double kRoundingOfThickness = 1e-3;

double turn_of_edge(Vec2 start, Vec2 through, Vec2 end, int number) {
  const double turn = sketch::turn_through(start, through, end);
  const double shortest = std::min({norm(through - start), norm(end - through), norm(end - start)});
  if (shortest > 1e-9 * norm(through - start) && std::abs(turn) < 2 * std::numbers::pi - 1e-6) {
    return turn;
  }
  throw InputError(fmt::format(
      "no arc runs from ({}, {}) through ({}, {}) to ({}, {}), as edge{} should. The three points "
      "must differ, and a whole circle takes two arcs",
      start.x, start.y, through.x, through.y, end.x, end.y, number));
}

Polygon as_polygon(const Strokes& strokes) {
  Polygon polygon{.slack = strokes.slack};
  for (const sketch::Stroke& stroke : strokes.all) {
    polygon.vertices.push_back(stroke.start);
    polygon.turns.push_back(stroke.turn);
    polygon.numbers.push_back(stroke.number);
  }
  return polygon;
}

double tolerance_of(const Polygon& polygon) {
  const Box bounds = bounds_of(polygon);
  long double perimeter = 0;
  for (const long double length : face_measures(polygon)) perimeter += length;
  const auto thickness = static_cast<double>(volume_of(polygon) / perimeter);
  return std::fmax(least_gap(bounds), std::min(kRoundingOfSize * longest_side(bounds),
                                               kRoundingOfThickness * thickness));
}

}  // namespace

Polygon polygon_of(const std::vector<Vertex>& vertices, bool is_smooth) {
  if (vertices.empty()) return {};
  Strokes strokes;
  for (int i = 0; i < std::ssize(vertices); ++i) {
    const auto& [at, fillet, through] = vertices[i];
    const Vec2 end = vertices[(i + 1) % vertices.size()].at;
    const double turn = through ? turn_of_edge(at, *through, end, i + 1) : 0;
    strokes.all.push_back({at, i + 1, turn, fillet, through.has_value()});
  }
  strokes.tolerance = tolerance_of(as_polygon(strokes));
  drop_doubled_vertices(strokes);
  // `Domain` refuses what has no inside.
  if (volume_of(as_polygon(strokes)) > 0) {
    straighten(strokes);
    blend(strokes, is_smooth);
    cut_fillets(strokes);
  }
  return as_polygon(strokes);
}

}  // namespace biritz
