#include "apps/library/pictures/streamlines.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace biritz::app {
namespace {

/// A line starts only in a block of 3 × 3 free cells, and ends at a cell that another has taken.
constexpr int kCellsAlongLongerSide = 72;
constexpr int kFewestCells = 18;
constexpr double kStepInCells = 0.25;
constexpr std::size_t kFewestSteps = 16;

/// It works in cells, which are about square in the picture.
class Tracer {
 public:
  explicit Tracer(const FlowGrid& flow)
      : flow_(flow),
        extent_{flow.bounds.max[0] - flow.bounds.min[0], flow.bounds.max[1] - flow.bounds.min[1]},
        columns_(cells_along(extent_.x)),
        rows_(cells_along(extent_.y)),
        is_taken_(static_cast<std::size_t>(columns_) * rows_) {}

  std::vector<std::vector<Vec2>> trace_all() {
    std::vector<std::vector<Vec2>> lines;
    for (int row = 1; row + 1 < rows_; ++row) {
      for (int column = 1; column + 1 < columns_; ++column) {
        if (!has_room(column, row)) continue;
        const Vec2 start{column + 0.5, row + 0.5};
        std::vector<Vec2> line = follow(start, -kStepInCells);
        std::ranges::reverse(line);
        line.push_back(start);
        std::ranges::copy(follow(start, kStepInCells), std::back_inserter(line));
        if (line.size() < kFewestSteps) continue;
        for (Vec2& point : line) {
          point = {flow_.bounds.min[0] + point.x * extent_.x / columns_,
                   flow_.bounds.min[1] + point.y * extent_.y / rows_};
        }
        lines.push_back(std::move(line));
      }
    }
    return lines;
  }

 private:
  [[nodiscard]] int cells_along(double length) const {
    const double share = length / std::max(extent_.x, extent_.y);
    return std::max(kFewestCells, static_cast<int>(kCellsAlongLongerSide * share));
  }

  [[nodiscard]] int cell_at(Vec2 point) const {
    return static_cast<int>(point.y) * columns_ + static_cast<int>(point.x);
  }

  [[nodiscard]] bool has_room(int column, int row) const {
    for (const int up : {-1, 0, 1}) {
      for (const int right : {-1, 0, 1}) {
        if (is_taken_[(row + up) * columns_ + column + right]) return false;
      }
    }
    return true;
  }

  /// Of length 1. There is none outside the domain, or where the fluid is at rest.
  [[nodiscard]] std::optional<Vec2> direction_at(Vec2 point) const {
    const int last = flow_.side - 1;
    const Vec2 node{point.x / columns_ * last, point.y / rows_ * last};
    const bool is_inside = node.x >= 0 && node.x < last && node.y >= 0 && node.y < last;
    if (!is_inside) return std::nullopt;
    const Vec2* corner =
        &flow_.velocities[static_cast<int>(node.y) * flow_.side + static_cast<int>(node.x)];
    const Vec2 share{node.x - std::floor(node.x), node.y - std::floor(node.y)};
    const auto along_x = [&](const Vec2* left) {
      return (1 - share.x) * left[0] + share.x * left[1];
    };
    const Vec2 velocity = (1 - share.y) * along_x(corner) + share.y * along_x(corner + flow_.side);
    const Vec2 in_cells{velocity.x * columns_ / extent_.x, velocity.y * rows_ / extent_.y};
    if (!(norm(in_cells) > 0)) return std::nullopt;
    return 1 / norm(in_cells) * in_cells;
  }

  /// By the midpoint rule, taking the cells on its way.
  std::vector<Vec2> follow(Vec2 point, double step) {
    std::vector<Vec2> line;
    is_taken_[cell_at(point)] = true;
    // A line that circles within one cell would never end.
    for (int steps_in_cell = 0; steps_in_cell * kStepInCells < 3; ++steps_in_cell) {
      const std::optional<Vec2> first = direction_at(point);
      const std::optional<Vec2> middle = first ? direction_at(point + step / 2 * *first) : first;
      if (!middle) break;
      const Vec2 next = point + step * *middle;
      if (!direction_at(next)) break;
      if (cell_at(next) != cell_at(point)) {
        if (is_taken_[cell_at(next)]) break;
        is_taken_[cell_at(next)] = true;
        steps_in_cell = 0;
      }
      line.push_back(point = next);
    }
    return line;
  }

  const FlowGrid& flow_;
  Vec2 extent_;
  int columns_;
  int rows_;
  std::vector<bool> is_taken_;
};

}  // namespace

std::vector<std::vector<Vec2>> trace_streamlines(const FlowGrid& flow) {
  return Tracer(flow).trace_all();
}

}  // namespace biritz::app
