#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "solvers/geometry/curve.h"

// The steps by which `polygon_of` turns a user's vertices into a polygon.
namespace biritz::sketch {

/// A segment or an arc, which ends where the next one starts.
struct Stroke {
  Vec2 start;
  int number = 0;  ///< Of the user's edge that it is a part of.
  double turn = 0;
  std::optional<double> fillet = {};  ///< At its start.
  bool is_settled = false;            ///< Whether a smooth curve keeps it as it is.
};

/// A closed chain of strokes, whose indices wrap round.
struct Strokes {
  std::vector<Stroke> all;
  double tolerance = 0;  ///< Rounding may have moved a vertex this far.
  double slack = 0;      ///< The furthest that one has been moved back.

  [[nodiscard]] int size() const { return static_cast<int>(all.size()); }
  [[nodiscard]] int wrapped(int index) const { return (index % size() + size()) % size(); }
  Stroke& operator[](int index) { return all[wrapped(index)]; }
  const Stroke& operator[](int index) const { return all[wrapped(index)]; }

  [[nodiscard]] Vec2 chord(int index) const {
    return (*this)[index + 1].start - (*this)[index].start;
  }
  [[nodiscard]] Curve curve(int index) const {
    return side_between((*this)[index].start, (*this)[index + 1].start, (*this)[index].turn);
  }
  /// The angle by which the outline turns at a stroke's start.
  [[nodiscard]] double kink(int index) const {
    return turn_between(curve(index - 1), curve(index));
  }

  /// The first and the last vertex of each stretch between those at which `is_end` holds.
  template <class Test>
  [[nodiscard]] std::vector<std::pair<int, int>> stretches(const Test& is_end) const {
    std::vector<std::pair<int, int>> found;
    for (int index = 0; index < size(); ++index) {
      if (!is_end(index)) continue;
      if (!found.empty()) found.back().second = index;
      found.emplace_back(index, 0);
    }
    if (found.empty()) return {{0, size()}};
    found.back().second = found.front().first + size();
    return found;
  }

  /// If the vertices between two others lie within the tolerance of `path`, moves them onto it and
  /// settles their strokes along it.
  void snap(int first, int last, const Curve& path);
};

/// The turn of the arc from `start` through `middle` to `end`.
inline double turn_through(Vec2 start, Vec2 middle, Vec2 end) {
  return 2 * angle_between(middle - start, end - middle);
}

void drop_doubled_vertices(Strokes& strokes);
/// Puts vertices that rounding has moved off a straight edge back on it.
void straighten(Strokes& strokes);
/// Bends the strokes to meet without a kink: where an arc all but does so already, and if the
/// outline `is_smooth`, everywhere but at plain corners.
void blend(Strokes& strokes, bool is_smooth);
void cut_fillets(Strokes& strokes);

}  // namespace biritz::sketch
